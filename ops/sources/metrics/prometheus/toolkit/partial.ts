import type { Evidence } from "../../../../../core/tools/tool.ts";

/** The faults that a part of the data shows are real, but it rules nothing out, and shows nothing to have recovered. */
export function ofPartialAnswer({ text, reading, ...evidence }: Evidence): Evidence {
  return {
    ...evidence,
    text: `Of the part of the data that could be read: ${text}`,
    missedSource: true,
    reading: reading && {
      ...reading,
      examined: undefined,
      levels: undefined,
      flows: reading.flows?.filter(({ certainty, measure }) => certainty > 0 && measure !== "traffic"),
    },
  };
}
