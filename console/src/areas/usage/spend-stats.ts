import type { Spend } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { count, dollars, spentDollars } from "../../ui/format.ts";

/** Calls whose price is not known must not pass for free. */
export const costOf = ({ usd, calls, unpricedCalls, estimatedCalls }: Spend): string =>
  unpricedCalls === 0
    ? spentDollars(usd, estimatedCalls > 0)
    : unpricedCalls === calls
      ? t("Unknown", "未知")
      : `≥ ${dollars(usd)}`;

export function spendStats(spend: Spend) {
  const [input, cached, output] = [spend.inputTokens, spend.cachedTokens, spend.outputTokens].map(count);
  const [unpriced, estimated] = [spend.unpricedCalls, spend.estimatedCalls].map(count);
  return [
    {
      label: t("Cost", "费用"),
      value: costOf(spend),
      note: spend.unpricedCalls > 0 && t(`Calls with no known price: ${unpriced}`, `${unpriced} 次调用价格未知`),
    },
    {
      label: t("Tokens", "Token 数"),
      value: count(spend.tokens),
      note: t(`${input} in (${cached} cached), ${output} out`, `输入 ${input}（缓存 ${cached}），输出 ${output}`),
    },
    {
      label: t("Model calls", "模型调用"),
      value: count(spend.calls),
      note:
        spend.estimatedCalls > 0 &&
        t(`${estimated} with estimated tokens or price`, `${estimated} 次的 token 数或价格为估算`),
    },
  ];
}
