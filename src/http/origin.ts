import { Refusal } from "../../core/util/errors.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** Only a browser sends an origin. It is not compared with `Host`, which a page that rebinds its name controls. */
export function checkOrigin(origin: string | undefined, publicUrl: string | undefined): void {
  if (origin === undefined || (publicUrl && new URL(publicUrl).origin === origin)) return;
  if (URL.canParse(origin) && LOOPBACK.includes(new URL(origin).hostname)) return;
  const remedy = "Connect from a program, or from a page at server.public_url or on localhost.";
  throw new Refusal(403, "foreign_origin", `Pages on other sites may not use this route. ${remedy}`);
}
