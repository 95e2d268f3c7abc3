import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { tidyAfterTest } from "./cleanup.ts";

/** A way to a server that other tests share, which one test can cut. */
export async function startSwitch(serverUrl: string) {
  const url = new URL(serverUrl);
  const target = { host: url.hostname, port: Number(url.port), noDelay: true };
  const clients = new Set<Socket>();
  let isCut = false;
  const server = createServer({ noDelay: true }, (client) => {
    if (isCut) return client.destroy();
    const upstream = connect(target).on("error", () => client.destroy());
    clients.add(client.on("error", () => {}).on("close", () => upstream.destroy()));
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  url.port = String((server.address() as AddressInfo).port);

  function cut() {
    isCut = true;
    for (const client of clients) client.destroy();
  }
  tidyAfterTest(async () => {
    cut();
    await once(server.close(), "close");
  });
  return {
    url: url.href,
    cut,
    mend() {
      isCut = false;
    },
  };
}
