import { openNotifier } from "../../channels/notifiers/registry.ts";
import { examine, type Finding } from "../../core/features/finding.ts";
import type { Redactor } from "../../core/redact/redact.ts";
import { withDeadline } from "../../core/util/abort.ts";
import { systemClock } from "../../core/util/clock.ts";
import { createLog } from "../../core/util/log.ts";
import { callbackUrlOf } from "../../gateway/summons/carriers.ts";
import type { Config } from "../config.ts";

/** Nothing is sent. */
export function examineNotifiers({ notifiers, server, delivery }: Config, { redact }: Redactor): Promise<Finding[]> {
  const checks = Object.entries(notifiers).map(([id, settings]) =>
    examine(`notifier ${id} (${settings.type})`, async () => {
      const notifier = await openNotifier(settings, {
        ...{ id, clock: systemClock, log: createLog({ level: "silent", redact }) },
        callbackUrl: callbackUrlOf(server.public_url, id),
        report: () => Promise.reject(new Error("This is only a check")),
      });
      const found = await withDeadline(delivery.timeout, undefined, async (signal) => notifier.check?.(signal));
      return found ?? { result: "unchecked", detail: "its credentials show only when it sends; try /page me" };
    }),
  );
  return Promise.all(checks);
}
