"""`yanwai demo`: a page on this computer for trying a model."""

import os
import tempfile
from pathlib import Path
from typing import Any

from markupsafe import escape

from ..errors import InputError, needs_extra
from ..inference.loading import ModelSource, load
from ..inference.pipeline import SentimentPipeline
from ..inference.prediction import predict
from ..tables.reading import SUFFIXES
from .evidence import explain
from .heat_map import heat_maps

_FONTS = ["PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", "Noto Color Emoji", "sans-serif"]
_MAX_UPLOAD = "500mb"


def demo(
    *,
    model: ModelSource = "indrnn",
    port: int | None = None,
    device: str | None = None,
    trust_remote_code: bool = False,
) -> None:
    """Serve the page on 127.0.0.1 until interrupted. Uploads and results are deleted when it stops."""
    with needs_extra("demo"):
        import gradio

    classifier = load(model, device=device, trust_remote_code=trust_remote_code)
    with tempfile.TemporaryDirectory(prefix="yanwai-demo-") as folder:
        os.environ["GRADIO_TEMP_DIR"] = folder  # its default is readable by all users, and outlives the run
        page = _page(gradio, classifier, Path(folder))
        try:
            _, url, _ = page.launch(
                server_name="127.0.0.1",
                server_port=port,
                share=False,
                ssr_mode=False,
                mcp_server=False,
                footer_links=[],
                theme=gradio.themes.Default(font=_FONTS, font_mono=["monospace"]),  # the default fonts are fetched
                max_file_size=_MAX_UPLOAD,
                prevent_thread_lock=True,
                quiet=True,
            )
        except OSError as error:
            raise InputError(f"The port {port or 7860} cannot be used; choose another with --port.") from error
        print(f"Open {url} in a browser. Ctrl-C stops it.", flush=True)
        try:
            page.server.thread.join()
        finally:
            page.close(verbose=False)


def _page(gradio: Any, classifier: SentimentPipeline, folder: Path) -> Any:
    def show(text: str) -> str:
        try:
            return heat_maps(explain([text], model=classifier)) if text.strip() else ""
        except InputError as error:
            return f"<p>{escape(error)}</p>"

    def label(upload: str | None, column: str, sheet: str) -> tuple[str | None, str]:
        if upload is None:
            return None, ""
        source = Path(upload)
        suffix = source.suffix if source.suffix in (".csv", ".tsv", ".jsonl", ".parquet") else ".xlsx"
        output = Path(tempfile.mkdtemp(dir=folder), f"{source.stem}-labelled{suffix}")
        reading: Any = {"text_column": column.strip() or None, "sheet": sheet.strip() or None}
        try:
            # A server has threads, so it must not fork.
            counts = predict(input=source, output=output, model=classifier, evidence=True, workers=1, **reading)
        except InputError as error:
            message = str(error).replace(upload, source.name)
            return None, message.replace("--text-column", "“Text column”").replace("--sheet", "“Sheet”")
        return str(output), ", ".join(f"{name or 'no text'} {count:,}" for name, count in counts.items())

    with gradio.Blocks(title="yanwai", analytics_enabled=False) as page:
        gradio.Markdown("# yanwai 言外")
        sentence = gradio.Textbox(label="Sentence", placeholder="房间很宽敞，但前台爱答不理")
        sentence.change(show, sentence, gradio.HTML(elem_id="evidence"), show_progress="hidden")
        with gradio.Row():
            with gradio.Column():
                upload = gradio.File(label="Spreadsheet", file_types=list(SUFFIXES), elem_id="upload")
                with gradio.Row():
                    column = gradio.Textbox(label="Text column", placeholder="found by itself; Enter applies")
                    sheet = gradio.Textbox(label="Sheet", placeholder="found by itself; Enter applies")
            with gradio.Column():
                results = [gradio.File(label="Labelled", elem_id="labelled"), gradio.Textbox(label="Result")]
        gradio.on([upload.change, column.submit, sheet.submit], label, [upload, column, sheet], results)
    return page
