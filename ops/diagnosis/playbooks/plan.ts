import type { Checked, PlannedCall } from "../../../core/checks/batches.ts";
import type { Bounds, SignKind } from "../../../core/tools/signs.ts";
import { compileMatchers, type Labels, withService } from "../../labels/matchers.ts";
import { type KnownCause, knownCauseOf } from "./known-causes.ts";
import type { Playbook } from "./load.ts";
import { type Facts, fillIn } from "./template.ts";

/** What is to be diagnosed. */
export interface Subject {
  service?: string;
  /** RFC 3339: the alert's start. Absent when somebody only asked. */
  since?: string;
  query?: string;
  labels: Labels;
  bounds?: Bounds;
}

export interface Plan {
  playbooks: string[];
  checks: PlannedCall[];
  /** Checks that will not be made, each with its reason. */
  withheld: Checked[];
  /** Tools whose absence is reported. Any other is absent only because its source is not configured. */
  expected: string[];
  /** The kinds of trouble that the alert itself names, going by the playbooks that it matched. */
  about: SignKind[];
  advice: Playbook["advice"];
  known?: KnownCause[];
}

export function factsOf({ labels, service, since, query }: Subject): Facts {
  const facts: Facts = new Map(Object.entries({ service, since, query }));
  for (const [name, value] of Object.entries(labels)) facts.set(`labels.${name}`, value);
  return facts;
}

/** Every playbook that fits adds its checks and advice, and so does the one that is `named`. */
export function planFor(all: Playbook[], { labels, ...subject }: Subject, named?: string): Plan {
  const matchable = withService(labels, subject.service);
  const chosen = all.filter(({ name, matchers }) => name === named || compileMatchers(matchers)(matchable));
  const facts = factsOf({ ...subject, labels });

  const playbooks = chosen.map(({ name }) => name);
  const specific = chosen.filter(({ matchers }) => matchers.length > 0);
  const about = specific.flatMap(({ advice }) => advice.flatMap(({ kinds = [] }) => kinds));
  const plan: Plan = { playbooks, about, checks: [], withheld: [], expected: [], advice: [] };
  for (const { tool, args } of chosen.flatMap(({ checks }) => checks)) {
    const filled = fillIn(args, facts);
    if (filled?.unsafe) {
      const reason = `${filled.unsafe} is not one plain word. Put it in double quotes in the playbook.`;
      plan.withheld.push({ tool, args, outcome: { status: "refused", reason } });
    } else if (filled) plan.checks.push({ tool, args: filled.args });
  }
  const unfamiliar = new Set(chosen.flatMap((playbook) => playbook.unfamiliar));
  plan.expected = [...unfamiliar].filter((name) => plan.checks.some(({ tool }) => tool === name));
  // A generic alert can have any cause, so built-in advice on a kind of cause holds whatever the alert is called.
  plan.advice = all.flatMap((playbook) =>
    playbook.advice.filter(({ kinds }) => chosen.includes(playbook) || (playbook.builtIn && kinds)),
  );
  plan.known = chosen.flatMap((playbook) => knownCauseOf(playbook, facts));
  return plan;
}
