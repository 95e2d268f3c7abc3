import type { Db } from "../../../core/db/store.ts";
import { changedFiles } from "./files.ts";
import { type Plugin, sourceOf, stateOf } from "./installed.ts";
import { showHook, showServer } from "./layout/programs.ts";
import type { Prompt } from "./layout/prompts.ts";
import type { Revision } from "./tables.ts";
import { filledServer, type Grants, variablesOf } from "./variables.ts";

const brief = ({ name, description }: Prompt) => ({ name, description });

/** `isNew` marks a program that the agreed revision does not have in just this form. */
function showRevision(grants: Grants, { plugin, revision, commit, fetchedAt, contents }: Revision, agreed?: Revision) {
  const { version, description, skills, commands, agents, hooks, servers, playbooks, ignored } = contents;
  const known = [...(agreed?.contents.hooks ?? []), ...(agreed?.contents.servers ?? [])].map((one) =>
    JSON.stringify(one),
  );
  const isNew = (program: object) => !known.includes(JSON.stringify(program));
  const variables = variablesOf(grants, plugin, { root: "", data: "" });
  const unstartable = servers.flatMap((server) => {
    const filled = filledServer(plugin, server, variables);
    return "problem" in filled ? { part: server.name, reason: filled.problem } : [];
  });
  return {
    ...{ revision, commit, fetchedAt, version, description, ignored: [...unstartable, ...ignored] },
    ...{ skills: skills.map(brief), commands: commands.map(brief), agents: agents.map(brief) },
    playbooks: playbooks.map(({ name }) => name),
    hooks: hooks.map((hook) => ({
      ...{ event: hook.event, matcher: hook.matcher?.join("|") ?? null },
      ...{ runs: showHook(hook), isNew: isNew(hook) },
    })),
    mcpServers: servers.map((server) => ({ name: server.name, runs: showServer(server), isNew: isNew(server) })),
  };
}

/** What an admin reads before agreeing. */
export async function reviewOf(db: Db, grants: Grants, plugin: Plugin) {
  const { name, current, pending, agreedBy, agreedAt } = plugin;
  return {
    ...{ name, source: sourceOf(plugin), agreedBy, agreedAt },
    state: stateOf(plugin),
    current: current ? showRevision(grants, current, current) : null,
    pending: pending ? showRevision(grants, pending, current) : null,
    changes: pending ? await changedFiles(db, current, pending) : [],
  } as const;
}

export type Review = Awaited<ReturnType<typeof reviewOf>>;
