import { randomBytes } from "node:crypto";
import { z } from "zod";
import { type Reply, startServer } from "../../channels/support/server.ts";

const newKey = () => randomBytes(15).toString("hex");

const upTo = (length: number) => z.string().refine((text) => [...text].length <= length);
const message = z
  .strictObject({
    token: z.string(),
    user: z.string(),
    title: upTo(250),
    message: upTo(1024).min(1),
    priority: z.enum(["-2", "-1", "0", "1", "2"]),
    retry: z.coerce.number().int().min(30).optional(),
    expire: z.coerce.number().int().max(10_800).optional(),
    sound: z.string().optional(),
    url: upTo(512).optional(),
    url_title: upTo(100).optional(),
  })
  .refine(({ priority, retry, expire }) => priority !== "2" || (retry && expire));

type Push = z.output<typeof message> & {
  receipt?: string;
  state: "sounding" | "acknowledged" | "expired" | "cancelled";
};

const ok = (more = {}): Reply => ({ body: { status: 1, request: "1", ...more } });
const invalid = (field: string, status = 400): Reply => ({
  status,
  body: { [field]: "invalid", errors: [`${field} is invalid`], status: 0, request: "1" },
});

/** One application, a user with a phone, and one who has signed out of theirs. */
export async function startPushover() {
  const [token, user, userWithoutDevice] = [newKey(), newKey(), newKey()];
  const pushes: Push[] = [];
  const quota = { limit: 10_000, remaining: 10_000 };

  function queue(fields: object): Reply {
    const push = message.parse(fields);
    if (quota.remaining <= 0) return { status: 429, body: { errors: ["application is over its limit"], status: 0 } };
    if (push.user === userWithoutDevice) return ok({ info: "no active devices to send to" });
    if (push.user !== user) return invalid("user");
    const receipt = push.priority === "2" ? newKey() : undefined;
    pushes.push({ ...push, receipt, state: "sounding" });
    quota.remaining--;
    return ok({ receipt });
  }

  const server = await startServer({
    async http({ method, path, query, form }) {
      const fields = Object.fromEntries(method === "POST" ? await form() : query);
      if (fields.token !== token) return invalid("token");
      const push = pushes.find(({ receipt }) => receipt && path.includes(receipt));
      switch (`${method} ${path.replace(/\w{30}/, ":receipt")}`) {
        case "POST /1/messages.json":
          return queue(fields);
        case "GET /1/apps/limits.json":
          return ok(quota);
        case "GET /1/receipts/:receipt.json":
          if (!push) return invalid("receipt", 404);
          return ok({ acknowledged: Number(push.state === "acknowledged"), expired: Number(push.state === "expired") });
        case "POST /1/receipts/:receipt/cancel.json":
          if (!push) return invalid("receipt", 404);
          push.state = "cancelled";
          return ok();
        default:
          throw new Error(`Pushover has no ${method} ${path}`);
      }
    },
  });
  return { server, settings: { type: "pushover", token, api_url: server.url }, user, userWithoutDevice, pushes, quota };
}
