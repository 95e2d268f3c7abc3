import { formatAddress } from "../../core/chat/address.ts";
import type { MirrorLine } from "../../core/mirror/events.ts";
import { describeOutcome } from "../../core/tools/tool.ts";
import { formatDuration } from "../../core/util/clock.ts";

/** A mirror line as a person reads it; undefined for one that adds nothing to the story. */
export function transcribe(line: MirrorLine): string | undefined {
  const told = tell(line);
  return told && `${line.at.replace(/\.\d+/, "")}  ${told.trimEnd().replaceAll("\n", "\n    ")}`;
}

function tell(line: MirrorLine): string | undefined {
  switch (line.type) {
    case "message.in":
      return `${line.actor.name} in ${formatAddress(line.from)}\n${[line.text, ...(line.attachments ?? [])].join("\n📎 ")}`;
    case "message.refused":
      return `${line.actor.name} in ${formatAddress(line.from)} was turned away`;
    case "message.out": {
      const fields = line.card?.fields?.map(({ label, value }) => `${label}: ${value}`) ?? [];
      const body = [line.card?.title, ...fields, line.text].filter(Boolean).join("\n");
      return `${line.kind} to ${formatAddress(line.to)}\n${body}`;
    }
    case "delivery.ended":
      return line.state === "sent" ? undefined : `delivery to ${formatAddress(line.to)} ${line.state}: ${line.error}`;
    case "access.granted":
      return `${line.by.name} gave ${line.account} the role ${line.role}`;
    case "alert.in":
      return `incident #${line.incident} from ${line.source}: ${line.firing} firing, ${line.resolved} resolved`;
    case "run.started":
      return line.resumed ? `agent ${line.agent} resumed from its last checkpoint` : undefined;
    case "model.replied":
      return `model ${line.model}: ${line.inputTokens} tokens in, ${line.outputTokens} out, ${formatDuration(line.durationMs)}`;
    case "model.failed":
      return `model failed: ${line.error}`;
    case "tool.finished":
      return `tool ${line.tool} ${JSON.stringify(line.args)}\n${describeOutcome(line.outcome)}`;
    case "context.compacted":
      return `context compacted (${line.stage}): ${line.tokensBefore} to ${line.tokensAfter} tokens`;
    case "run.steered":
      return `${line.by.name} steered the run\n${line.text}`;
    case "approval.changed":
      return `approval ${line.id} of ${line.tool} ${JSON.stringify(line.args)}: ${line.state}${line.by ? ` by ${line.by.name}` : ""}`;
    case "run.ended":
      return line.reason === "answered" ? undefined : `run ended: ${line.reason.replace("_", " ")}`;
  }
}
