import type { FastifyReply } from "fastify";
import type { Language } from "../../core/util/language.ts";

const STYLE = [
  ":root{color-scheme:light dark}",
  "body{font:1.25rem/1.5 system-ui,sans-serif;max-width:30rem;margin:0 auto;padding:2rem 1.25rem;overflow-wrap:anywhere}",
  "button{font:inherit;font-weight:600;width:100%;padding:1.25rem;border:0;border-radius:.75rem;background:#b91c1c;color:#fff}",
].join("");

const HEADERS = {
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-robots-tag": "noindex",
  "x-content-type-options": "nosniff",
  "content-security-policy":
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
};

const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

export interface LinkPage {
  language: Language;
  lines: string[];
  /** The label of a button that posts to the page's own address. */
  button?: string;
}

export function sendLinkPage(reply: FastifyReply, { language, lines, button }: LinkPage): FastifyReply {
  const html = [
    `<!doctype html><html lang="${language}"><meta charset="utf-8">`,
    `<meta name="viewport" content="width=device-width,initial-scale=1"><title>Dutyroom</title><style>${STYLE}</style>`,
    ...lines.map((line) => `<p>${escapeHtml(line)}</p>`),
    button ? `<form method="post"><button>${escapeHtml(button)}</button></form>` : "",
    "</html>",
  ];
  return reply.headers(HEADERS).type("text/html; charset=utf-8").send(html.join("\n"));
}
