"""The Flask app that every page shares, and the guard that keeps other sites out of it."""

import mimetypes

from flask import Blueprint, Flask, Response, abort, render_template, request
from werkzeug.exceptions import HTTPException

from whitepoint.demo.owner import Owner
from whitepoint.errors import WhitepointError

MAX_UPLOAD_BYTES = 8 * 2**20
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Windows' registry can map these to text/plain, and a browser then refuses the file.
FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

Refusal = tuple[dict[str, str] | str, int]


def create_app(*pages: Blueprint) -> Flask:
    """An app that serves these pages to this computer's own browser."""
    for suffix, file_type in FILE_TYPES.items():
        mimetypes.add_type(file_type, suffix)
    app = Flask("whitepoint.demo")
    # Refusing other host names defeats DNS rebinding.
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES)
    app.before_request(_refuse_other_sites)
    Owner(app)
    app.after_request(_add_headers)
    app.register_error_handler(WhitepointError, _explain_mistake)
    app.register_error_handler(OSError, _explain_mistake)
    app.register_error_handler(HTTPException, _explain_refusal)
    for page in pages:
        app.register_blueprint(page)
    return app


def _refuse_other_sites() -> None:
    own_origin = f"http://{request.host}"
    # Another site's images and scripts send no Origin. A link to the page is fine.
    embedded = "-site" in request.headers.get("Sec-Fetch-Site", "") and (
        request.headers.get("Sec-Fetch-Mode") != "navigate"
    )
    if embedded or request.headers.get("Origin", own_origin) != own_origin:
        abort(403, "requests from other sites are refused")


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _explain_mistake(error: Exception) -> Refusal:
    return _refusal(str(error)), 400


def _explain_refusal(error: HTTPException) -> Refusal:
    return _refusal(error.description or error.name), error.code or 500


def _refusal(problem: str) -> dict[str, str] | str:
    """A page for a person who followed a link, and {"error": text} for a script."""
    if "text/html" in request.accept_mimetypes.values():
        return render_template("problem.html", problem=problem)
    return {"error": problem}
