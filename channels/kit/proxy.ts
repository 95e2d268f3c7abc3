import type { Agent } from "node:http";
import type { Dispatcher } from "undici";

/** For `ws`, axios and whatever else stands on `node:http`. */
export async function proxyAgent(proxy: string | undefined): Promise<Agent | undefined> {
  if (!proxy) return undefined;
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  return new HttpsProxyAgent(proxy);
}

/** For our own requests, and SDKs that stand on undici. */
export async function proxyDispatcher(proxy: string | undefined): Promise<Dispatcher | undefined> {
  if (!proxy) return undefined;
  const { ProxyAgent } = await import("undici");
  return new ProxyAgent(proxy);
}
