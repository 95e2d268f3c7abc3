import type { FastifyPluginAsyncZod } from "fastify-type-provider-zod";

/** Adds some routes to the HTTP server. */
export type Routes = FastifyPluginAsyncZod;
