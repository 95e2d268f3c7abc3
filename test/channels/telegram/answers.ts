import type { Reply } from "../support/server.ts";

export const ok = (result: unknown): Reply => ({ body: { ok: true, result } });

export const refusal = (status: number, description: string, parameters?: object): Reply => ({
  status,
  body: { ok: false, error_code: status, description, parameters },
});

export const badRequest = (description: string, parameters?: object) =>
  refusal(400, `Bad Request: ${description}`, parameters);
