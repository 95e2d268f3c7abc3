import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { tidyAfterTest } from "../cleanup.ts";

/** Serves `answer`, which returns a body or `[status, body]`. What it throws is a 400, as from a strict server. */
export async function serveMock(answer) {
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://mock");
    const sent = await text(request);
    const isForm = request.headers["content-type"]?.includes("urlencoded");
    const asked = {
      path: decodeURIComponent(pathname),
      query: Object.fromEntries(searchParams),
      headers: request.headers,
    };
    const reply = await Promise.resolve()
      .then(() => answer({ ...asked, json: sent && !isForm && JSON.parse(sent) }))
      .catch((error) => [400, error.message]);
    const [status, body] = Array.isArray(reply) ? reply : [200, reply];
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  tidyAfterTest(async () => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
