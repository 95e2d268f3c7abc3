import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";
import { tidyAfterTest } from "./cleanup.ts";

export const CLIENT_SECRET = "client-secret-for-tests";

/** A real OpenID provider that demands PKCE. Its login page is a form that asks only for a name. */
export async function startIdentityProvider(accounts: Record<string, object>) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = async () => void server.close().closeAllConnections();
  tidyAfterTest(stop);
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  function register(callbackUrl: string) {
    const provider = new Provider(issuer, {
      clients: [{ client_id: "dutyroom", client_secret: CLIENT_SECRET, redirect_uris: [callbackUrl] }],
      claims: { profile: ["name", "preferred_username"], groups: ["groups"] },
      features: { devInteractions: { enabled: false } },
      ttl: { Interaction: 600, Grant: 600, Session: 600, AccessToken: 600, IdToken: 600 },
      pkce: { required: () => true },
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
    });
    const serveProtocol = provider.callback();
    server.on("request", async (request, response) => {
      const { pathname, searchParams } = new URL(request.url ?? "", issuer);
      if (!pathname.startsWith("/interaction/")) return serveProtocol(request, response);
      const accountId = searchParams.get("login");
      if (accountId === null) return response.setHeader("content-type", "text/html").end("<form><input name=login>");
      if (!accounts[accountId]) return provider.interactionFinished(request, response, { error: "access_denied" });
      const grant = new provider.Grant({ accountId, clientId: "dutyroom" });
      grant.addOIDCScope("openid profile groups");
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      return provider.interactionFinished(request, response, result);
    });
  }
  return { issuer, register, stop };
}
