import type { FastifyReply } from "fastify";
import { z } from "zod";
import { callbackOf, intake, withRawBodies } from "../../core/http/callbacks.ts";
import { answerIn, routesAbout, type Server } from "../../core/http/routes.ts";
import type { Attempt } from "../../core/outbox/tables.ts";
import { type Runtime, type Tx, transact } from "../../core/runtime/runtime.ts";
import { Refusal } from "../../core/util/errors.ts";
import { type Admitting, acknowledge } from "./acknowledge.ts";
import { type Carriers, callbackUrlOf } from "./carriers.ts";
import { type LinkPage, sendLinkPage } from "./link-page.ts";
import { attemptLinkedBy } from "./links.ts";

const { forAnyone } = routesAbout("Intake");

const byToken = { params: z.object({ token: z.string() }), response: answerIn("text/html") };

/** Whose link it was is not known, so it is in both languages. */
const GONE: LinkPage = {
  language: "en",
  lines: [
    "This link has been used, has expired, or is wrong. Acknowledge in a chat or the console instead.",
    "此链接已使用、已过期或有误。请在聊天或控制台中认领。",
  ],
};

export function callbackRoutes(server: Server, carriers: Carriers, publicUrl: string | undefined): void {
  withRawBodies(server, (raw) =>
    raw.post("/notifiers/:id", intake("A notifier's callback"), async (request, reply) => {
      const { id } = request.params;
      const notifier = await carriers.notifier(id);
      if (!notifier?.handleCallback || !publicUrl) {
        const remedy = "Check its name, public_url under [server], and the log for a missing secret.";
        throw new Refusal(404, "no_such_notifier", `No notifier named "${id}" takes callbacks. ${remedy}`);
      }
      // Behind a proxy, only the config knows the address that the service called and signed.
      const url = `${callbackUrlOf(publicUrl, id)}${request.url.replace(/^[^?]*/, "")}`;
      const {
        status,
        contentType = "text/plain",
        body,
      } = await notifier.handleCallback({ ...callbackOf(request), url });
      return reply.status(status).type(contentType).send(body);
    }),
  );
}

/** Mail scanners and previews fetch every link, so only POST acts. */
export function linkRoutes(server: Server, runtime: Runtime, gateway: Admitting): void {
  type Show = (tx: Tx, attempt: Attempt) => Promise<Omit<LinkPage, "language">>;

  async function answer(token: string, reply: FastifyReply, show: Show) {
    const page = await transact(runtime, async (tx) => {
      const attempt = await attemptLinkedBy(tx, token);
      return attempt && { ...(await show(tx, attempt)), language: tx.directory.languageOf(attempt.channel) };
    });
    return sendLinkPage(reply.status(page ? 200 : 404), page ?? GONE);
  }

  withRawBodies(server, (raw) => {
    raw.get("/ack/:token", forAnyone("Show what a page's link would acknowledge", byToken), ({ params }, reply) =>
      answer(params.token, reply, async ({ directory }, { title, channel }) => ({
        lines: [title],
        button: directory.wordsFor(channel)("Acknowledge", "认领"),
      })),
    );
    raw.post("/ack/:token", forAnyone("Acknowledge by a page's link", byToken), ({ params }, reply) =>
      answer(params.token, reply, async (tx, attempt) => ({
        lines: [attempt.title, await acknowledge(tx, gateway, attempt)],
      })),
    );
  });
}
