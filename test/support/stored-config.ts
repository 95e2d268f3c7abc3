import { expect } from "vitest";
import { ADMIN_TOKEN, type Dutyroom } from "./dutyroom.ts";

/** The routes under /api/config, as one caller. */
export function configApi(url: () => string | undefined, proof: object = { authorization: `Bearer ${ADMIN_TOKEN}` }) {
  async function call(method: string, path: string, body?: unknown) {
    const answer = await fetch(`${url()}/api/config/${path}`, {
      method,
      headers: { ...proof, ...(body ? { "content-type": "application/json" } : {}) },
      body: body ? JSON.stringify(body) : undefined,
    });
    return { status: answer.status, ...(answer.status === 204 ? {} : await answer.json()) };
  }
  const get = (path: string) => call("GET", path);
  const put = (path: string, value: unknown, version?: number) => call("PUT", path, { value, version });
  const replace = async (path: string, value: unknown) => put(path, value, (await get(path)).version);
  return {
    ...{ call, get, put, replace },
    save: async (path: string, value: unknown) => expect(await replace(path, value)).toMatchObject({ status: 200 }),
    remove: async (path: string) => call("DELETE", `${path}?version=${(await get(path)).version}`),
  };
}

export const rotaOf = (...people: string[]) => ({ people, timezone: "UTC", start: "2020-01-06" });

export const auditedIn = async (room: Pick<Dutyroom, "api">, action: string) =>
  (await room.api(`/api/audit?q=${action}`)).items;
