import type { Sign } from "../../../../../core/tools/signs.ts";
import { distinctBy } from "../../../../../core/util/collections.ts";
import { show } from "../../../../diagnosis/signals/figures.ts";
import { inCallsFrom, joined } from "../../../../diagnosis/signals/quantity.ts";
import { UNUSUAL } from "../../../../diagnosis/signals/strength.ts";
import { everyOneIn, presentOf, streamKey } from "../survey/present.ts";
import type { Scope } from "../survey/scope.ts";
import type { Streams } from "../survey/streams.ts";

/** Nobody would call a service healthy that fails this share of its requests, however long it has done so. */
const TOO_MANY = 0.05;

/** The services that fail too often, though they stand out from no past and so have none of the `signs`. */
export function chronicFailures(scope: Scope, answers: Streams[], signs: Sign[]): Sign[] {
  const told = new Set(signs.map(({ service }) => service));
  const failing = answers
    .flatMap((streams) =>
      everyOneIn([streams]).map((one) => ({ streams, one, level: presentOf(scope, one, "errors") })),
    )
    .filter(({ one, level }) => level >= TOO_MANY && !told.has(one.service))
    .sort((a, b) => b.level - a.level);
  return distinctBy(failing, ({ one }) => one.service).map(({ streams, one, level }) => ({
    ...{ kind: "errors", service: one.service, namespace: one.namespace, strength: UNUSUAL },
    says: joined([
      { en: `Error rate ${show.ratio(level)}`, zh: `错误率 ${show.ratio(level)}` },
      inCallsFrom(one.caller),
    ]),
    measured: { series: [streamKey("errors", streams, one)], level },
  }));
}
