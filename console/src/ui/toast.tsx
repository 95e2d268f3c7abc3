import { X } from "lucide-react";
import {
  Text,
  UNSTABLE_Toast as Toast,
  UNSTABLE_ToastContent as ToastContent,
  UNSTABLE_ToastQueue as ToastQueue,
  UNSTABLE_ToastRegion as ToastRegion,
} from "react-aria-components";
import { t } from "../preferences.ts";
import { Button } from "./button.tsx";

const SHOWN_MS = 5000;

const queue = new ToastQueue<{ text: string; tone?: "danger" }>({ maxVisibleToasts: 3 });

/** Bad news stays until it is dismissed. */
export const toast = (text: string, tone?: "danger") =>
  void queue.add({ text, tone }, tone ? {} : { timeout: SHOWN_MS });

export const Toasts = () => (
  <ToastRegion
    queue={queue}
    className="fixed right-3 bottom-20 z-30 flex max-w-[min(28rem,94vw)] flex-col gap-2 md:bottom-3"
  >
    {({ toast: shown }) => (
      <Toast toast={shown} className="flex items-center gap-2 rounded-lg border bg-surface py-1 pr-1 pl-3 shadow-lg">
        <ToastContent className={`flex-1 wrap-anywhere ${shown.content.tone ? "text-danger" : ""}`}>
          <Text slot="title">{shown.content.text}</Text>
        </ToastContent>
        <Button slot="close" look="quiet" icon={X} aria-label={t("Dismiss", "关闭")} />
      </Toast>
    )}
  </ToastRegion>
);
