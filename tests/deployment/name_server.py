"""Stands in for Docker's name server."""

import socket
import socketserver
from contextlib import contextmanager
from threading import Thread


@contextmanager
def name_server(addresses):
    """Answers every question with the list as it then is. Gives its own port."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            question, connection = self.request
            counts = b"\0\1" + len(addresses).to_bytes(2) + bytes(4)
            record = b"\xc0\x0c\0\1\0\1\0\0\0\1\0\4"
            records = b"".join(record + socket.inet_aton(address) for address in addresses)
            answer = question[:2] + b"\x81\x80" + counts + question[12:] + records
            connection.sendto(answer, self.client_address)

    with socketserver.UDPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
