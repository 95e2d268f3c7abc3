import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

interface Order {
  id: number;
  coupon?: { percent: number };
}

type Release = (order: Order) => number;

const PRICE = 40;

const goodRelease: Release = ({ coupon }) => PRICE * (1 - (coupon?.percent ?? 0) / 100);

/** It assumes that every order has a coupon. */
const badRelease: Release = (order) => PRICE * (1 - (order as Required<Order>).coupon.percent / 100);

export const DEPENDENCIES = { storefront: ["checkout", "search"], checkout: [], search: [] };

export const logFileOf = (folder: string, service: string) => join(folder, `${service}.log`);

/** Three HTTP services, each with a log file. The storefront calls the other two. */
export async function openShop(folder: string, stops: (() => unknown)[]) {
  function serve(service: string, handle: (id: number) => unknown) {
    const log = (line: string) => appendFileSync(logFileOf(folder, service), `${new Date().toISOString()} ${line}\n`);
    log(`INFO ${service} started`);
    const server = createServer(async (request, response) => {
      const id = Number(request.url?.split("/").at(-1));
      try {
        await handle(id);
        log(`INFO order ${id} served`);
      } catch (error) {
        log(`ERROR order ${id} failed: ${error}`);
        response.statusCode = 500;
      }
      response.end();
    });
    return listenLocally(server, stops);
  }

  let release = goodRelease;
  const peers = {
    checkout: await serve("checkout", (id) => release({ id, coupon: id % 5 === 0 ? { percent: 10 } : undefined })),
    search: await serve("search", () => {}),
  };
  const storefront = await serve("storefront", async (id) => {
    for (const [peer, url] of Object.entries(peers)) {
      const { ok, status } = await fetch(`${url}/orders/${id}`);
      if (!ok) throw new Error(`${peer} answered ${status}`);
    }
  });

  let orders = 0;
  return {
    /** Whether it succeeded. */
    placeOrder: async () => (await fetch(`${storefront}/orders/${++orders}`)).ok,
    releaseBrokenCheckout() {
      release = badRelease;
    },
  };
}

/** Returns the server's URL, and adds its closing to `stops`. */
export async function listenLocally(server: Server, stops: (() => unknown)[]): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  stops.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
