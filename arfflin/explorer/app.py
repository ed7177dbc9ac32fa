"""The Shiny app: a frame of tabs whose regions follow the `Window`, behind the guard."""

import asyncio
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import uvicorn
from shiny import App, Session, reactive, render, req, ui
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route

from arfflin.explorer.guard import MAX_UPLOAD_BYTES, TOO_LARGE, Guard
from arfflin.explorer.sitting import Sitting
from arfflin.explorer.window import TEMPLATES, UPLOADS, Window
from arfflin.explorer.worker import Worker

FRAME = "switches", "bar", "status"
"""The regions around the tabs."""


def _upload_id(action: str) -> str:
    return action.replace(".", "_")


def _page(window: Window) -> ui.Tag:
    def region(name: str) -> ui.Tag:
        return ui.div(id=name, class_="region")

    panels = [ui.nav_panel(t.title, region(name), value=name) for name, t in window.tabs.items()]
    brand = ui.nav_control(ui.span("arfflin ", ui.span("Explorer"), class_="brand"))
    uploads = [ui.input_file(_upload_id(a), None, multiple="add_" in a) for a in UPLOADS]
    limit: Any = {"data-limit": str(MAX_UPLOAD_BYTES), "data-refusal": TOO_LARGE}
    return ui.page_bootstrap(
        ui.head_content(
            ui.tags.style(ui.HTML(TEMPLATES.get_template("style.css").render())),
            ui.tags.link(rel="stylesheet", href="static/explorer.css"),
            ui.tags.link(rel="icon", href="data:,"),
            ui.tags.script(src="static/explorer.js"),
        ),
        ui.navset_underline(
            brand,
            *panels,
            ui.nav_spacer(),
            ui.nav_control(region("switches")),
            header=region("bar"),
        ),
        ui.tags.footer(region("status"), ui.div(limit, *uploads, id="uploads")),
        title="arfflin Explorer",
        lang="en",
    )


def _show_region(window: Window, name: str, version: reactive.Value[int], page: Session) -> None:
    """Send a page the HTML of one region whenever that has changed, while it is in sight."""
    sent = [""]

    @page.output(id=name)
    @render.text
    def _() -> str:
        version()
        req((html := window.html(name)) != sent[0], cancel_output=True)
        sent[0] = html
        return html


def _receive_files(window: Window, action: str, files: reactive.Value[Any]) -> None:
    @reactive.effect
    @reactive.event(files)
    def _() -> None:
        for file in files():
            window.act(action, window.sitting.keep_upload(file["name"], file["datapath"]))


def _connect(window: Window, version: reactive.Value[int], page: Session) -> None:
    """Connect one open page to the window."""
    for name in (*FRAME, *window.tabs):
        _show_region(window, name, version, page)
    for action in UPLOADS:
        _receive_files(window, action, page.input[_upload_id(action)])

    @reactive.effect
    @reactive.event(page.input.act)
    def _() -> None:
        if (event := page.input.act())["action"] not in UPLOADS:
            window.act(event["action"], str(event["name"]), event["value"])

    @reactive.effect
    async def _() -> None:
        version()
        while window.sitting.downloads:
            await page.send_custom_message("download", {"name": window.sitting.downloads.pop()})


def _routes(sitting: Sitting) -> list[Route]:
    def file(request: Request) -> Response:
        found = [
            path for path in sitting.folder.iterdir() if path.name == request.path_params["name"]
        ]
        if not found:
            return PlainTextResponse("there is no such file", 404)
        # Only the pages that we wrote may be shown. An upload could hold a script.
        is_page = found[0].suffix == ".html" and found[0].name not in sitting.uploads
        return FileResponse(found[0], filename=None if is_page else found[0].name)

    def script(_: Request) -> Response:
        return PlainTextResponse(sitting.script, media_type="application/x-sh")

    return [Route("/files/{name}", file), Route("/sitting.sh", script)]


def run(
    listener: socket.socket,
    token: str,
    folder: Path,
    workers: Sequence[Worker],
    plugins: Sequence[str],
    path: str,
    as_weka: bool,
) -> None:
    """Answer the requests on `listener` that have the `token`, until the process is interrupted."""
    sitting = Sitting(folder, workers, plugins)
    sitting.as_weka = as_weka
    window, version = Window(sitting, plugins), reactive.value(0)
    shiny = App(
        _page(window),
        lambda _input, _output, page: _connect(window, version, page),
        static_assets={"/static": Path(__file__).with_name("static")},
    )
    site = Starlette(routes=[Mount(f"/{token}", routes=[*_routes(sitting), Mount("/", shiny)])])
    guarded = Guard(site, listener.getsockname()[1], token)
    quiet = {"log_level": "error", "lifespan": "off", "timeout_graceful_shutdown": 1}
    server = uvicorn.Server(uvicorn.Config(guarded, **quiet))  # type: ignore[arg-type]

    async def keep_pages_current() -> None:
        for count in range(1, 2**62):
            await sitting.changed.wait()
            sitting.changed.clear()
            async with reactive.lock():
                version.set(count)
                await reactive.flush()

    async def serve() -> None:
        if path:
            window.act("preprocess.open", path)
        refreshing = asyncio.create_task(keep_pages_current())
        try:
            await server.serve([listener])
        finally:
            refreshing.cancel()
            for worker in workers:  # A thread that waits for one would hold up the exit.
                worker.stop()

    asyncio.run(serve())
