"""What the page may ask for."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from flask import Flask, Response, request

from edge.errors import EdgeError
from edge.training.labelling.document import Document
from edge.training.labelling.library import Library
from edge.training.labelling.store import Store
from edge.training.labelling.survey import Surveyor
from edge.training.labels.sheet import FILE_NAME
from edge.training.shell import command_line
from edge.web.server import Server, page_app

if TYPE_CHECKING:
    from edge.bundle import Bundle


@contextmanager
def serving(folder: Path, bundle: "Bundle | None" = None, port: int = 0) -> Iterator[str]:
    """Gives the page's address. Its token keeps out the machine's other users."""
    library = Library(folder)
    store = Store(library)
    with closing(Surveyor(library, bundle)) as surveyor:
        app = _app(library, store, surveyor, bundle)
        with Server(app, port=port, token=secrets.token_urlsafe(16)) as server:
            yield server.url


def _app(library: Library, store: Store, surveyor: Surveyor, bundle: "Bundle | None") -> Flask:
    app = page_app(Path(__file__).with_name("page"))

    @app.get("/api/folder")
    def folder() -> Response:
        library.refresh()
        return _json(
            command=_train_command(library.given),
            videos=list(library.paths),
            document=store.load(),
            labels=[label.name for label in bundle.manifest.labels] if bundle else [],
            regions=bundle.manifest.regions if bundle else {},
        )

    @app.put("/api/document")
    def save() -> Response:
        try:
            return _json(version=store.save(msgspec.json.decode(request.data, type=Document)))
        except msgspec.DecodeError as error:
            raise EdgeError(str(error)) from None
        except OSError as error:
            raise EdgeError(f"{error.filename2 or error.filename}: {error.strerror}") from error

    @app.get("/api/video")
    def video() -> Response:
        index = library.index(request.args["name"])
        return _json(size=index.size, times=index.times.round(3).tolist())

    @app.get("/api/frame/<int:number>")
    def frame(number: int) -> Response:
        return Response(library.jpeg(request.args["name"], number), mimetype="image/jpeg")

    @app.get("/api/survey")
    def survey() -> Response:
        name = request.args["name"]
        # Copied first, so that `done` never comes with the length from before a recount.
        findings = msgspec.structs.asdict(surveyor.findings(name, store.regions(name)))
        return _json(length=len(library.index(name)), **findings)

    return app


def _train_command(folder: Path) -> str:
    bundle = f"{folder.resolve().name}.edge"
    return command_line("edge", "train", str(folder / FILE_NAME), "-o", bundle)


def _json(**fields: object) -> Response:
    return Response(msgspec.json.encode(fields), mimetype="application/json")
