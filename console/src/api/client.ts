import createClient from "openapi-fetch";
import { t } from "../preferences.ts";
import type { Paths } from "./schema.ts";

export class ApiError extends Error {
  /** 0 when the server could not be reached. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Another site's page cannot set a header, so this one shows that a request with the cookie is the console's. */
export const CONSOLE_HEADER = { "x-dutyroom-console": "1" };

/** `fetch`, which throws the server's own words when it refuses. */
export async function send(request: Request): Promise<Response> {
  const response = await fetch(request).catch((error: unknown) => {
    if (request.signal.aborted) throw error;
    throw new ApiError(0, t("Dutyroom cannot be reached. Check your connection.", "无法连接值班室，请检查网络。"));
  });
  if (response.ok) return response;
  const body: { error?: { message?: string } } = await response.json().catch(() => ({}));
  const { status } = response;
  throw new ApiError(status, body.error?.message ?? t(`The server answered ${status}.`, `服务器返回了 ${status}。`));
}

export const api = createClient<Paths>({ headers: CONSOLE_HEADER, fetch: send });

/** `body(api.GET("/api/me"))`. A refusal has thrown already, so there is one. */
export const body = async <Data>(answer: Promise<{ data?: Data }>): Promise<Data> => (await answer).data as Data;

/** What a GET route answers, and one item of a list route. */
export type Answer<Path extends keyof Paths> = Paths[Path] extends {
  get: { responses: { 200: { content: { "application/json": infer Data } } } };
}
  ? Data
  : never;
export type Item<Path extends keyof Paths> = Answer<Path> extends { items: (infer One)[] } ? One : never;
