import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Square } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { api } from "../../api/client.ts";
import { t } from "../../preferences.ts";
import { Action } from "../../ui/actions.tsx";
import { Button } from "../../ui/button.tsx";
import { Failure } from "../../ui/states.tsx";

/** Safari ends a composition before it reports the Enter that ended it, and marks that key with this code alone. */
const IME_KEY_CODE = 229;

/** A phone's keyboard has no Shift-Enter, so there Enter starts a new line. */
const sends = ({ key, shiftKey, nativeEvent: { isComposing, keyCode } }: KeyboardEvent) =>
  key === "Enter" && !shiftKey && !isComposing && keyCode !== IME_KEY_CODE && !matchMedia("(pointer: coarse)").matches;

interface Props {
  placeholder: string;
  /** The run that is answering, which can be stopped. */
  runId?: string;
  /** Absent until it is known who would answer. */
  say?(text: string): Promise<void>;
  /** The choice of agent. */
  children: ReactNode;
}

export function Composer({ placeholder, runId, say, children }: Props) {
  const [text, setText] = useState("");
  const { mutate, isPending, error } = useMutation({
    mutationFn: async (said: string) => say?.(said),
    onError: (_, said) => setText((since) => [said, since].filter(Boolean).join("\n")),
  });
  const canSend = say && text.trim() && !runId && !isPending;
  function submit(event: { preventDefault(): void }) {
    event.preventDefault();
    if (!canSend) return;
    mutate(text);
    setText("");
  }
  return (
    <form onSubmit={submit} className="space-y-2">
      {error && <Failure error={error} />}
      <textarea
        aria-label={t("Message", "消息")}
        placeholder={placeholder}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => sends(event) && submit(event)}
        className="field block field-sizing-content max-h-48 min-h-16 resize-none py-2"
      />
      <div className="flex items-center justify-between gap-2">
        {children}
        {runId ? (
          <Action
            needs="viewer"
            icon={Square}
            label={t("Stop", "停止")}
            run={() => api.POST("/api/runs/{id}/stop", { params: { path: { id: runId } } })}
          />
        ) : (
          <Button type="submit" look="primary" icon={ArrowUp} isDisabled={!canSend}>
            {t("Send", "发送")}
          </Button>
        )}
      </div>
    </form>
  );
}
