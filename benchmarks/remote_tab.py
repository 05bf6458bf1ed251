"""A browser tab without the browser: it speaks Streamlit's websocket protocol to a server that we started."""

from time import perf_counter
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.Selectbox_pb2 import Selectbox
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import ClientConnection

PATIENCE = 180  # seconds for one message


class Tab:
    def __init__(self, connection: ClientConnection, port: int) -> None:
        self._connection, self._url = connection, f"http://127.0.0.1:{port}"
        self._page = self._session = ""
        self._widgets: dict[str, WidgetState] = {}
        self._shown: dict[tuple[int, ...], Any] = {}

    def elements(self, kind: str) -> list[Any]:
        """Those of one kind that the last run drew, from the top."""
        return [getattr(element, kind) for _, element in sorted(self._shown.items()) if element.HasField(kind)]

    def open(self, page: str, query: str = "") -> float:
        """Each action returns the seconds until the page had been sent in full."""
        self._page, self._widgets = page, {}
        return self._run(query)

    def choose(self, label: str, option: object) -> float:
        widgets = [each for kind in ("slider", "button_group", "selectbox") for each in self.elements(kind)]
        [widget] = [each for each in widgets if each.label == label]
        state = self._widgets[widget.id] = WidgetState(id=widget.id)
        if isinstance(widget, Selectbox):
            state.string_value = str(option)
        else:
            state.string_array_value.data.append(str(option))
        return self._run()

    def upload(self, name: str, data: bytes) -> float:
        start, message = perf_counter(), BackMsg()
        message.file_urls_request.file_names.append(name)
        message.file_urls_request.session_id = self._session
        self._connection.send(message.SerializeToString())
        while not (reply := self._receive()).HasField("file_urls_response"):
            pass
        [urls] = reply.file_urls_response.file_urls
        with requests.Session() as http:
            http.trust_env = False  # no proxy for this computer
            token = str(http.get(f"{self._url}/_stcore/health").cookies["_streamlit_xsrf"])
            sent = http.put(self._url + urls.upload_url, files={name: (name, data)}, headers={"X-Xsrftoken": token})
            sent.raise_for_status()
        state = WidgetState(id=self.elements("file_uploader")[0].id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(data), file_id=urls.file_id, file_urls=urls
        )
        self._widgets[state.id] = state
        self._run()
        return perf_counter() - start

    def _run(self, query: str = "") -> float:
        start, message = perf_counter(), BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = self._page, query
        message.rerun_script.widget_states.widgets.extend(self._widgets.values())
        self._connection.send(message.SerializeToString())
        while True:
            reply = self._receive()
            if reply.HasField("new_session"):
                self._session, self._shown = reply.new_session.initialize.session_id, {}
            elif reply.delta.HasField("new_element"):
                self._shown[tuple(reply.metadata.delta_path)] = reply.delta.new_element
            elif reply.HasField("script_finished") and reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN:
                return perf_counter() - start

    def _receive(self) -> ForwardMsg:
        return ForwardMsg.FromString(self._connection.recv(PATIENCE))
