import { codeBlock } from "../../../core/chat/markdown.ts";
import type { Tx } from "../../../core/runtime/runtime.ts";
import type { Phrase } from "../../../core/tools/signs.ts";
import { clipMiddle, paragraphs } from "../../../core/util/text.ts";
import type { Findings } from "../../reports/request.ts";
import { type Definition, PREVIOUS } from "../definition.ts";
import { lastRunIn } from "../history.ts";
import type { Answer } from "../tables.ts";
import type { Held } from "./step.ts";

const NOTHING = "NOTHING_TO_REPORT";
const CHINESE_FOLLOWS = "CHINESE_VERSION";
const LONGEST_SEEN = 8000;

/** Models dress a mark up in Markdown. */
const NOTHING_LINE = new RegExp(`^[*_\`"' ]*${NOTHING}[*_\`"'.。 ]*$`, "gm");
const CHINESE_MARK = new RegExp(`[*\`]*${CHINESE_FOLLOWS}[*\`:]*`);

/** Whether the report goes out whatever a model says. */
export const mustDeliver = ({ deliverWhen }: Definition, findings?: Findings | null): boolean =>
  deliverWhen === "always" ||
  Boolean((deliverWhen.includes("wrong") && findings?.wrong) || (deliverWhen.includes("changed") && findings?.changed));

/** All that the agent is told, since it remembers no earlier run. */
export async function briefFor(tx: Tx, held: Held, findings?: Findings): Promise<string> {
  const { name, definition } = held.schedule;
  const { period, timezone, scope } = held.request;
  const covering = period.from ? ` Its last run was due at ${period.from}.` : "";
  return paragraphs(
    definition.prompt ??
      "Summarise these findings in at most four short sentences, the most urgent first, and say what to do. Use no tools.",
    `This is the scheduled job "${name}", due at ${period.to}; its readers' time zone is ${timezone}.${covering} Your answer is posted as its report. Nobody is waiting to answer questions.`,
    scope &&
      `It is for team ${scope.teams.join(", ")}. Leave out what concerns only other teams, unless you are asked for it.`,
    findings && `Findings gathered by code:\n${findings.brief}`,
    ...(await reportsSeen(tx, held)),
    !mustDeliver(definition, findings) && whenToKeepQuiet(definition),
    !definition.prompt && (await languageFor(tx, definition)),
  );
}

async function reportsSeen(tx: Tx, { schedule }: Held): Promise<string[]> {
  const { name: own, definition } = schedule;
  const wanted = [...definition.sees, ...(definition.deliverWhen.includes("changed") ? [own] : [])];
  const seen: string[] = [];
  for (const name of new Set(wanted.map((name) => (name === PREVIOUS ? own : name)))) {
    const run = await lastRunIn(tx, schedule, ["succeeded"], name);
    const whose = name === own ? "this job" : `the job "${name}"`;
    seen.push(
      run?.output
        ? `The last report of ${whose}, from ${run.dueAt.toISOString()}:\n${codeBlock(clipMiddle(run.output, LONGEST_SEEN))}`
        : `There is no earlier report of ${whose}.`,
    );
  }
  return seen;
}

function whenToKeepQuiet({ deliverWhen }: Definition): string {
  const conditions = [
    deliverWhen.includes("wrong") && "nothing is wrong",
    deliverWhen.includes("changed") && "nothing that matters differs from this job's last report",
  ];
  const baseline = deliverWhen.includes("changed") ? " With no earlier report, say how things stand." : "";
  return `If ${conditions.filter(Boolean).join(" and ")}, answer with only ${NOTHING}.${baseline}`;
}

/** A prompt shows its language by itself. A bare playbook has only its readers' channels to go by. */
async function languageFor(tx: Tx, { deliverTo }: Definition): Promise<string> {
  const places = await tx.directory.resolve(tx, deliverTo, tx.now);
  const [first = "English", second] = new Set(
    places.map(({ channel }) => tx.directory.wordsFor(channel)("English", "Chinese")),
  );
  return second
    ? `Write it in English, then ${CHINESE_FOLLOWS} on a line by itself, then the same in Chinese.`
    : `Write in ${first}.`;
}

/** The mark beside other words may stand for one part of the report, while another is bad news. */
export const saysNothing = ({ words = "" }: Answer): boolean =>
  words.includes(NOTHING) && !/[\p{L}\p{N}]/u.test(words.replace(NOTHING_LINE, ""));

/** Each language's part of the model's words, with the service's footnotes and without our marks. */
export function inEachLanguage({ text, words = "" }: Answer): Phrase {
  const [english, chinese] = words.replace(NOTHING_LINE, "").split(CHINESE_MARK);
  const worded = (whole: string, part = "") => whole.replace(words, () => part.trim()).trim();
  return { en: worded(text.en, english || chinese), zh: worded(text.zh, chinese || english) };
}
