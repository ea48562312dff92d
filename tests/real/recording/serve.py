"""Runs a command in front of a local model server, both inside the caller's network namespace.

    python serve.py PORT CA_FOLDER|- LOG COMMAND…

The server answers in each provider's format, over HTTP and WebSocket, and checks AWS signatures. Given a folder it
speaks TLS, under an authority that it writes there as ca.pem. It appends what it was sent to LOG, as JSON Lines.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

from aiohttp import web
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from promptwire.model.request import Exchange, Reply, Usage
from promptwire.proxy.authority import Authority
from promptwire.proxy.origins import Origin
from promptwire.wire import sockets
from promptwire.wire.registry import answer, format_for

TEXT = "Twelve metres under the keel, and shoaling slowly."
REPLY = Reply(TEXT, usage=Usage(10_000, 9))
AWS_KEYS = {"AWS_ACCESS_KEY_ID": "test-id", "AWS_SECRET_ACCESS_KEY": "test-secret"}


def signature_holds(request, body):
    authorization = request.headers["Authorization"]
    names = authorization.partition("SignedHeaders=")[2].partition(",")[0].split(";")
    signed = AWSRequest(
        request.method,
        f"{request.scheme}://{request.host}{request.raw_path}",
        {name: request.headers[name] for name in names},
        body,
    )
    signed.context["timestamp"] = request.headers["X-Amz-Date"]
    signer = SigV4Auth(Credentials(*AWS_KEYS.values()), "bedrock", "us-east-1")
    return authorization.endswith(
        signer.signature(signer.string_to_sign(signed, signer.canonical_request(signed)), signed)
    )


async def serve(request):
    def log(**entry):
        with open(request.app["log"], "a") as stream:
            print(json.dumps({"path": request.raw_path, **entry}), file=stream)

    body = await request.read()
    exchange = Exchange(time.time(), request.method, request.host, request.raw_path, {}, body)
    socket = web.WebSocketResponse()
    if socket.can_prepare(request):
        await socket.prepare(request)
        model = sockets.stand_in(exchange, lambda _: REPLY)
        for text in model.greeting():
            await socket.send_str(text)
        async for message in socket:
            log(body=message.data, socket=True, compressed=bool(socket.compress))
            for text in model.message(message.data):
                await socket.send_str(text)
        return socket
    if not format_for(request.method, request.raw_path):
        return web.Response(status=404)
    signed = request.headers.get("Authorization", "").startswith("AWS4")
    if signed and not signature_holds(request, body):
        return web.json_response({"message": "the signature does not match"}, status=403)
    log(body=body.decode(), socket=False, signed=signed)
    content_type, chunks = answer(exchange, REPLY)
    reply = web.StreamResponse(headers={"Content-Type": content_type})
    await reply.prepare(request)
    for chunk in chunks:
        await reply.write(chunk)
    return reply


async def main(port, ca_folder, log, *command):
    context = None
    if ca_folder != "-":
        authority = Authority(ca_folder)
        Path(ca_folder, "ca.pem").write_bytes(authority.certificate)
        context = authority.context_for(Origin("localhost", int(port)))
    application = web.Application(client_max_size=1 << 26)
    application["log"] = log
    application.router.add_route("*", "/{path:.*}", serve)
    await (runner := web.AppRunner(application, shutdown_timeout=1)).setup()
    await web.TCPSite(runner, "127.0.0.1", int(port), ssl_context=context).start()
    status = await (await asyncio.create_subprocess_exec(*command)).wait()
    await runner.cleanup()
    return status


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*sys.argv[1:])))
