import { useState } from "react";
import type { Check } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { Action } from "../../ui/actions.tsx";
import { badgesFor } from "../../ui/badge.tsx";

const Result = badgesFor<Check["result"]>({
  ok: ["success", "Check passed", "检查通过"],
  failed: ["danger", "Check failed", "检查失败"],
  unchecked: ["neutral", "Cannot be checked", "无法检查"],
});

/** A button for each row of a table, and what it last found there. */
export function useChecks(check: (id: string) => Promise<Check>) {
  const [found, setFound] = useState(new Map<string, Check>());
  async function run(id: string) {
    const result = await check(id);
    setFound((earlier) => new Map(earlier).set(id, result));
  }
  return {
    button: (id: string) => <Action needs="admin" label={t("Check", "检查")} run={() => run(id)} />,
    result(id: string) {
      const last = found.get(id);
      return (
        last && (
          <p role="status" className="wrap-anywhere">
            <Result of={last.result} /> {last.detail}
          </p>
        )
      );
    },
  };
}
