import type { Finding, ProbeResult } from "../../core/features/finding.ts";
import { configuredContactsOf } from "../../core/people/contacts.ts";
import { groupBy } from "../../core/util/collections.ts";
import type { Reach } from "../../ops/paging/climb.ts";
import { peopleOnCall, type Readiness, readinessOf } from "../../ops/paging/readiness.ts";
import type { Client } from "../client/client.ts";
import { directoryOf, type Settings } from "../config.ts";

/** Through the server when one runs, since only it knows what people have set for themselves. */
export async function examinePaging(settings: Settings, server: Client | undefined): Promise<Finding[]> {
  const onCall = server ? (await server.json<{ items: Readiness[] }>("/api/paging")).items : byFilesAlone(settings);
  const caveat = server
    ? ""
    : "\nNo server is running, so contacts that were added in chat or through the API are not counted.";
  const troubled = onCall.flatMap((one) => {
    const problem = problemOf(one);
    return problem ? { person: one.person, ...problem } : [];
  });
  const findings = groupBy(troubled, ({ detail }) => detail).map((alike): Finding => {
    const [{ result, detail }] = alike;
    return { subject: `on call: ${alike.map(({ person }) => person).join(", ")}`, result, detail: detail + caveat };
  });
  if (findings.length > 0 || onCall.length === 0) return findings;
  const detail = `${onCall.map(({ person }) => person).join(", ")}: each has a push, an SMS or a call. /page me tries them.`;
  return [{ subject: "on call", result: "ok", detail }];
}

function byFilesAlone({ config, disabled }: Settings): Readiness[] {
  const directory = directoryOf(config, disabled);
  return peopleOnCall(config, directory).flatMap((name) => {
    const person = directory.people.get(name);
    if (!person) return [];
    const chats = person.accounts.map((account): Reach => ({ way: "chat", ...account }));
    return readinessOf(config, directory, name, [...chats, ...configuredContactsOf(directory, person)]);
  });
}

function problemOf({ ways, canBeWoken, canAcknowledge, refused }: Readiness): ProbeResult | undefined {
  const remedy = "Give them contacts under [people] for a push, an SMS or a call, or have them send /contact.";
  if (ways.length === 0) return { result: "failed", detail: `nothing can wake or even reach them. ${remedy}` };
  if (!canAcknowledge)
    return { result: "failed", detail: 'a viewer cannot acknowledge a page. Set role = "operator".' };
  if (canBeWoken) return undefined;
  if (refused.length > 0) {
    const detail = `nothing can wake them, as these were last refused: ${refused.join("; ")}. Mend that and have them send /page me, or give them another contact.`;
    return { result: "failed", detail };
  }
  return {
    result: "unchecked",
    detail: `nothing can wake them: do-not-disturb silences ${ways.join(" and ")}. ${remedy}`,
  };
}
