"""`yanwai push`: a checkpoint and its card to the Hugging Face Hub."""

import tempfile
from pathlib import Path

from huggingface_hub import HfApi, ModelCard, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import validate_repo_id

from ..errors import InputError, first_line
from ..inference.loading import ModelSource, load
from ..inference.pipeline import SentimentPipeline
from .cards import PLACEHOLDER, save_card


def push(
    model: ModelSource, repo: str, *, public: bool = False, token: str | None = None, trust_remote_code: bool = False
) -> str:
    """Upload a model and return its address. A new repository is private unless `public` is given.

    The model is saved afresh, so nothing else in its folder can leave with it.
    """
    try:
        validate_repo_id(repo)
    except HFValidationError as error:
        raise InputError(f"{repo!r} is not a Hub repository name; write it like owner/name.") from error
    token = token or get_token()
    if not token:
        raise InputError("There is no Hub token; run `hf auth login`, or set HF_TOKEN.")
    classifier = load(model, trust_remote_code=trust_remote_code)
    if not classifier.is_yanwai:
        raise InputError("This is not one of yanwai's models; publish it with its own push_to_hub.")
    api = HfApi(token=token)
    with tempfile.TemporaryDirectory() as folder:
        try:
            address = api.create_repo(repo, private=not public, exist_ok=True)
            # Asking for a private repository does not change one that is there already.
            if not public and api.model_info(address.repo_id).private is False:
                raise InputError(f"{address.repo_id} exists and is public; pass --public to upload to it all the same.")
            _write_card(classifier, Path(folder), address.repo_id)
            classifier.save_pretrained(folder)
            api.upload_folder(repo_id=address.repo_id, folder_path=folder, commit_message="Upload the model")
        except InputError:
            raise
        except HfHubHTTPError as error:
            cause = error.server_message or first_line(error)
            raise InputError(
                f"The Hub refused {repo} ({cause.splitlines()[0]}); check that the token may write to it."
            ) from error
        except Exception as error:  # the connection's errors belong to whichever HTTP library the client uses
            raise InputError(
                f"Cannot reach the Hub at {api.endpoint} ({first_line(error)}); check the network."
            ) from error
    return str(address)


def _write_card(classifier: SentimentPipeline, folder: Path, repo: str) -> None:
    """Keep the folder's own card, which its owner may have edited. The stock Trainer's can name local paths."""
    own = Path(classifier.model.name_or_path, "README.md")
    if (
        classifier.model.name_or_path
        and own.is_file()
        and "generated_from_trainer" not in own.read_text(encoding="utf-8")
    ):
        ModelCard(own.read_text(encoding="utf-8").replace(PLACEHOLDER, repo)).save(folder / "README.md")
    save_card(classifier.model, folder, repo)
