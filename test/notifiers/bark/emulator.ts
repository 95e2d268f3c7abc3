import { z } from "zod";
import { type Reply, startServer } from "../../channels/support/server.ts";

const LOGIN = { username: "dutyroom", password: "bark-password-91c2" };
const MAX_PUSH_BYTES = 4096;

const push = z.strictObject({
  device_key: z.string(),
  id: z.string(),
  group: z.string(),
  title: z.string(),
  body: z.string().min(1),
  url: z.url().optional(),
  level: z.enum(["critical", "active", "timeSensitive", "passive"]),
  volume: z
    .string()
    .regex(/^(\d|10)$/)
    .optional(),
  call: z.literal("1").optional(),
  sound: z.string().optional(),
});

const answer = (code: number, message: string): Reply => ({ status: code, body: { code, message, timestamp: 1 } });

/** A bark-server with a password, and one iPhone. */
export async function startBark() {
  const deviceKey = "ynJ5Ft4atkMkWeo2PAvFhQ";
  const pushes: z.output<typeof push>[] = [];
  const server = await startServer({
    http({ method, path, headers, body, json }) {
      if (`${method} ${path}` === "GET /ping") return answer(200, "pong");
      if (headers.authorization !== `Basic ${btoa(`${LOGIN.username}:${LOGIN.password}`)}`)
        return { status: 418, body: "I'm a teapot" };
      if (`${method} ${path}` === "GET /info") return { body: { version: "v2", devices: 1 } };
      if (`${method} ${path} ${headers["content-type"]}` !== "POST /push application/json")
        throw new Error(`Bark has no ${method} ${path}`);
      const sent = push.parse(json());
      if (sent.device_key !== deviceKey)
        return answer(400, `failed to get device token: failed to get [${sent.device_key}]`);
      if (body.length > MAX_PUSH_BYTES) return answer(500, "push failed: PayloadTooLarge");
      pushes.push(sent);
      return answer(200, "success");
    },
  });
  return { server, settings: { type: "bark", url: server.url, ...LOGIN }, deviceKey, pushes };
}
