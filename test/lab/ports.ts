import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

/** Below the range of outgoing connections, which could take a port before its server has started. */
let next = randomInt(15_000, 30_000);

export async function reservePort(): Promise<number> {
  const port = next++;
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return reservePort();
    throw error;
  }
  await once(server.close(), "close");
  return port;
}
