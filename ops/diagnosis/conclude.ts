import { eq } from "drizzle-orm";
import { API_CHANNEL } from "../../core/chat/address.ts";
import type { CheckedBatch } from "../../core/checks/batches.ts";
import { post, replyingTo } from "../../core/outbox/post.ts";
import type { Runtime, Tx } from "../../core/runtime/runtime.ts";
import { audienceOf } from "../../core/sessions/audience.ts";
import { enqueue, sessionById } from "../../core/sessions/sessions.ts";
import { LANGUAGES, type Translate } from "../../core/util/language.ts";
import type { CardConfig } from "../incidents/config.ts";
import { INVESTIGATIONS_JOB, lockIncident, saveIncident } from "../incidents/incidents.ts";
import type { PlaybooksConfig } from "./config.ts";
import type { Diagnosis } from "./diagnose.ts";
import { briefAgent } from "./findings/brief.ts";
import { drawChart, storeCharts, takesImages } from "./findings/chart.ts";
import { keepConclusion } from "./findings/conclusion.ts";
import { type Findings, findingsOf } from "./findings/findings.ts";
import { findingsMessage } from "./findings/message.ts";
import { outlineOf, revisionMessage, revisionOf } from "./findings/revision.ts";
import { similarIncidents } from "./history/similar.ts";
import { endLook, isStillWatched } from "./looks.ts";
import { proposeRemedy } from "./remedy.ts";
import { diagnoses } from "./tables.ts";
import { keepVerdict, retractVerdicts, trackRecord } from "./verdicts.ts";

const languageOf = (t: Translate) => t("en", "zh");

/** Ranks what the checks found, and returns the change that tells people and the agent. */
export async function conclude(
  runtime: Runtime,
  config: CardConfig & PlaybooksConfig,
  batch: CheckedBatch<Diagnosis>,
  publicUrl?: string,
) {
  const { subject, plan, incident, told } = batch.purpose;
  const { checks, agentHasModel } = batch.result;
  const { origin } = batch.request;
  for (const known of plan.known ?? []) known.standing = (await trackRecord(runtime.db, known)).standing;
  const findings = await findingsOf(subject, plan, checks, config.services);
  const revision = told && revisionOf(told, findings);
  if (incident && told && !revision) return (tx: Tx) => endLook(tx, config, incident, told);

  const similar = incident ? await similarIncidents(runtime.db, incident, findings.verdict) : [];
  const setting = { incident, similar, timeZone: config.incidents.timezone };
  const briefing =
    findings.checks.length + similar.length > 0 ? briefAgent(findings, setting) : "No playbook had anything to check.";
  const isLeftToAgent = incident !== undefined && !told && agentHasModel && !hasNews(findings) && similar.length === 0;
  const spoken = [...runtime.directory.channels]
    .filter(([id, channel]) => (!origin || origin.channel === id) && (publicUrl || takesImages(channel)))
    .map(([, { language }]) => language);
  const languages = LANGUAGES.filter((language) => spoken.includes(language));
  const drawings = await drawChart(runtime, findings, revision?.isSameCause ? [] : languages, setting.timeZone);
  const messageIn = (t: Translate) =>
    revision ? revisionMessage(revision, findings, setting, t) : findingsMessage(findings, setting, t);

  return async (tx: Tx) => {
    if (incident) {
      if (told && !(await isStillWatched(tx, incident))) return endLook(tx, config, incident, told);
      if (told) await retractVerdicts(tx, incident);
      else await handOver(tx, incident, agentHasModel ? briefing : undefined);
      await endLook(tx, config, incident, outlineOf(findings));
    }
    const session = await sessionById(tx, batch.sessionId);
    if (session.incident) {
      await keepVerdict(tx, session.incident, findings);
      if (!isLeftToAgent) await keepConclusion(tx, session.incident, findings, setting.timeZone);
    }
    if (findings.checks.length > 0) await enqueue(tx, session.id, { kind: "note", text: briefing });
    if (isLeftToAgent) return;
    const images = await storeCharts(tx, drawings);
    const say = (t: Translate) => ({ ...messageIn(t), image: images.get(languageOf(t)) });
    const to = origin ? [replyingTo(origin)] : await audienceOf(tx, session);
    await post(tx, { to, kind: "findings", say, sessionId: session.id });
    // An API client waits for one reply, and would never see the request.
    if (origin?.channel !== API_CHANNEL) await proposeRemedy(tx, batch, findings);
  };
}

/** Where no source had anything to judge and none failed, a message ahead of the agent's would only say so. */
const hasNews = ({ checks, causes }: Findings): boolean =>
  causes.length > 0 ||
  checks.some(({ outcome }) => "reason" in outcome || (outcome.status === "ok" && outcome.evidence.reading));

/** With no `findings` to start from there is no model, and the investigation ends here. */
async function handOver(tx: Tx, id: number, findings: string | undefined): Promise<void> {
  const incident = await lockIncident(tx, id);
  if (findings) {
    await tx.update(diagnoses).set({ findings }).where(eq(diagnoses.incidentId, id));
  } else {
    await tx.delete(diagnoses).where(eq(diagnoses.incidentId, id));
    if (incident) await saveIncident(tx, { ...incident, investigation: "started" });
  }
  tx.publish({ type: "nudge", job: INVESTIGATIONS_JOB });
}
