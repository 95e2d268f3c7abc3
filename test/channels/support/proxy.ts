import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";

/** A forward and CONNECT proxy that reaches one server and refuses every other address. */
export async function startProxy(serverUrl: string) {
  const { host, hostname, port } = new URL(serverUrl);
  const connections = new Set<Socket>();
  /** The ports that the server sees the proxy's connections come from. */
  const ports = new Set<number>();

  function connectToServer(): Socket {
    const upstream = connect(Number(port), hostname, () => ports.add(upstream.localPort ?? 0));
    connections.add(upstream);
    return upstream;
  }

  const proxy = createServer((incoming, response) => {
    const { url = "", method, headers } = incoming;
    if (!url.startsWith(`http://${host}/`)) return void response.writeHead(403).end();
    const forwarded = request(url, { method, headers, createConnection: connectToServer }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    incoming.pipe(forwarded.on("error", () => response.destroy()));
  });
  proxy.on("connect", ({ url }, client, head) => {
    client.on("error", () => client.destroy());
    if (url !== host) return void client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const upstream = connectToServer().on("error", () => client.destroy());
    client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    upstream.write(head);
    client.pipe(upstream).pipe(client);
  });
  proxy.on("connection", (connection) => connections.add(connection));
  await once(proxy.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    ports,
    async stop() {
      for (const connection of connections) connection.destroy();
      await new Promise((resolve) => proxy.close(resolve));
    },
  };
}
