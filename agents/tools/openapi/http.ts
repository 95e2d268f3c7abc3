export interface Reply {
  status: number;
  type: string;
  bytes: Buffer;
  /** More followed, and was not read. */
  isCut: boolean;
}

/** Follows no redirect, which could carry secret headers elsewhere. */
export async function send(url: string, init: RequestInit, maxBytes: number): Promise<Reply> {
  const response = await fetch(url, { ...init, redirect: "manual" });
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > maxBytes) break;
  }
  return {
    status: response.status,
    type: response.headers.get("content-type") ?? "",
    bytes: Buffer.concat(chunks, Math.min(length, maxBytes)),
    isCut: length > maxBytes,
  };
}

export const describeStatus = (status: number): string =>
  status >= 300 && status < 400 ? `HTTP ${status}, a redirect, which is never followed` : `HTTP ${status}`;
