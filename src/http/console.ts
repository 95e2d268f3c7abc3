import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import { fromPackageRoot } from "../../core/db/package-root.ts";
import { Refusal } from "../../core/util/errors.ts";
import type { Routes } from "./api.ts";

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "connect"].map((kind) => `${kind}-src 'self'`),
  "img-src 'self' data:",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

const config = { role: "public" } as const;
const tags = ["Console"];
const byFileName = z.object({ file: z.string().regex(/^[\w-][\w.-]*$/) });

/** The console's own files. They hold no data, so they need no key. */
export const consoleRoutes: Routes = async (server) => {
  const packed = new Map<string, Buffer>();

  async function sendFile(reply: FastifyReply, path: string, caching: string) {
    const content = await readFile(fromPackageRoot(`dist/console/${path}`)).catch(() => {
      throw new Refusal(404, "no_such_file", "The console has no such file. Reload the page, or run `npm run build`.");
    });
    reply.type(`${TYPES[extname(path)] ?? "application/octet-stream"}; charset=utf-8`).headers({
      "cache-control": caching,
      "content-security-policy": POLICY,
      "referrer-policy": "same-origin",
      "x-content-type-options": "nosniff",
      vary: "accept-encoding",
    });
    if (path === "index.html" || !reply.request.headers["accept-encoding"]?.includes("gzip")) return content;
    if (!packed.has(path)) packed.set(path, await promisify(gzip)(content));
    return reply.header("content-encoding", "gzip").send(packed.get(path));
  }

  server.get(
    "/assets/:file",
    { config, schema: { summary: "A script, style or image of the console", tags, params: byFileName } },
    ({ params }, reply) => sendFile(reply, `assets/${params.file}`, "public, max-age=31536000, immutable"),
  );

  // Every view has an address of its own, and the page works out which.
  server.get("/*", { config, schema: { summary: "The console", tags } }, async ({ url, headers }, reply) => {
    const isView = /^\/(\?|$)/.test(url) || (headers.accept?.includes("text/html") && !/^\/(api|v1)\//.test(url));
    return isView ? sendFile(reply, "index.html", "no-cache") : reply.callNotFound();
  });
};
