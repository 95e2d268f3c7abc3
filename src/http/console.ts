import { existsSync } from "node:fs";
import { join } from "node:path";
import fastifyStatic from "@fastify/static";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import { fromPackageRoot } from "../../core/db/package-root.ts";
import { routesAbout, type Server } from "../../core/http/routes.ts";
import { Refusal } from "../../core/util/errors.ts";

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "connect"].map((kind) => `${kind}-src 'self'`),
  "img-src 'self' data:",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

const HEADERS = {
  "content-security-policy": POLICY,
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  vary: "accept-encoding",
};

const { forAnyone } = routesAbout("Console");
const byFileName = z.object({ file: z.string().regex(/^[\w-][\w.-]*$/) });

/** The console's own files. They hold no data, so they need no key. */
export function consoleRoutes(server: Server): void {
  const root = fromPackageRoot("dist/console");
  // npm gives every file of every release the same time, so an ETag or a date could vouch for an old page.
  const uncached = { cacheControl: false, etag: false, lastModified: false };
  server.register(fastifyStatic, { root, serve: false, preCompressed: true, ...uncached });

  function send(reply: FastifyReply, path: string, caching: string) {
    if (existsSync(join(root, path))) return reply.headers({ ...HEADERS, "cache-control": caching }).sendFile(path);
    throw new Refusal(404, "no_such_file", "The console has no such file. Reload the page, or run `npm run build`.");
  }

  server.get(
    "/assets/:file",
    {
      ...forAnyone("A script, style or image of the console", { params: byFileName }),
      // The plugin gives a script the type that RFC 9239 made obsolete.
      onSend: async ({ url }, reply) => {
        if (reply.statusCode === 200 && url.endsWith(".js")) reply.type("text/javascript; charset=utf-8");
      },
    },
    ({ params }, reply) => send(reply, `assets/${params.file}`, "public, max-age=31536000, immutable"),
  );

  // Every view has an address of its own, and the page works out which.
  server.get("/*", forAnyone("The console"), async ({ url, headers }, reply) => {
    const isView = /^\/(\?|$)/.test(url) || (headers.accept?.includes("text/html") && !/^\/(api|v1)\//.test(url));
    return isView ? send(reply, "index.html", "no-cache") : reply.callNotFound();
  });
}
