"""Tells the person who ran the command from other accounts, which can reach the same loopback port."""

import secrets

from flask import Flask, Response, g, request


class Owner:
    """A browser that brings a key in its address is the owner's, and gets a cookie that says so."""

    def __init__(self, app: Flask) -> None:
        self._key = secrets.token_urlsafe(16)
        self._single_use_keys: dict[str, bool] = {}
        app.extensions["owner"] = self
        app.before_request(self._recognise)
        app.after_request(self._remember)

    def query(self, single_use: bool = False) -> str:
        """The end of an address that admits the owner."""
        if not single_use:
            return f"?key={self._key}"
        self._single_use_keys[key := secrets.token_urlsafe(16)] = True
        return f"?key={key}"

    def _recognise(self) -> None:
        given = request.args.get("key", "")
        g.brought_key = self._is_key(given) or self._single_use_keys.pop(given, False)
        g.is_owner = g.brought_key or self._is_key(request.cookies.get(_cookie_name(), ""))

    def _remember(self, response: Response) -> Response:
        if g.get("brought_key"):
            response.set_cookie(_cookie_name(), self._key, httponly=True, samesite="Lax")
        return response

    def _is_key(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(), self._key.encode())


def owner_query(app: Flask, single_use: bool = False) -> str:
    return app.extensions["owner"].query(single_use)


def is_owner() -> bool:
    """Whether the present request may see personal data."""
    return g.is_owner


def _cookie_name() -> str:
    """Cookies know no ports, and two commands may be serving at once."""
    return f"whitepoint-{request.environ['SERVER_PORT']}"
