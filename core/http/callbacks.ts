import type { FastifyRequest } from "fastify";
import type { Callback } from "../chat/channel.ts";
import { byName, routesAbout, type Server } from "./routes.ts";

const { forAnyone } = routesAbout("Intake");

/** The options of a route that is called by a platform or a sender, which prove themselves with a secret of their own. */
export const intake = (summary: string) => forAnyone(summary, { params: byName });

/** Adds routes whose bodies are left as they came: signatures are over the raw bytes, and senders mislabel their content. */
export function withRawBodies(server: Server, addRoutes: (server: Server) => void): void {
  server.register(async function callbacks(raw: Server) {
    raw.removeAllContentTypeParsers();
    raw.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
    addRoutes(raw);
  });
}

const firstOfEach = (values: object) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, Array.isArray(value) ? value[0] : value]));

export const callbackOf = ({ headers, query, body }: FastifyRequest): Callback => ({
  headers: firstOfEach(headers),
  query: firstOfEach(query ?? {}),
  body: Buffer.isBuffer(body) ? body : Buffer.alloc(0),
});
