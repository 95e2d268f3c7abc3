import { readUpTo } from "../../../core/net/bodies.ts";
export type Reply = Awaited<ReturnType<typeof send>>;

/** Follows no redirect, which could carry secret headers elsewhere. */
export async function send(url: string, init: RequestInit, maxBytes: number) {
  const { status, headers, body } = await fetch(url, { ...init, redirect: "manual" });
  return { status, type: headers.get("content-type") ?? "", ...(await readUpTo(maxBytes, body)) };
}

export const describeStatus = (status: number): string =>
  status >= 300 && status < 400 ? `HTTP ${status}, a redirect, which is never followed` : `HTTP ${status}`;
