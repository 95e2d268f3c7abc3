import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button as AriaButton, type ButtonProps } from "react-aria-components";

const LOOKS = {
  plain: "border border-edge bg-surface hover:bg-raised",
  primary: "bg-accent text-on-accent hover:opacity-90",
  danger: "border border-edge bg-surface text-danger hover:bg-danger/10",
  quiet: "text-muted hover:bg-raised hover:text-ink",
};

export type Look = keyof typeof LOOKS;

/** Also for a link that should look like a button. */
export const buttonClass = (look: Look = "plain") =>
  `inline-flex min-h-10 shrink-0 cursor-pointer items-center justify-center gap-1.5 rounded-md px-3 font-medium whitespace-nowrap disabled:cursor-default disabled:opacity-50 aria-disabled:opacity-60 md:min-h-8 md:px-2.5 ${LOOKS[look]}`;

interface Props extends Omit<ButtonProps, "children" | "className"> {
  look?: Look;
  icon?: LucideIcon;
  children?: ReactNode;
}

export function Button({ look, icon: Icon, isPending, children, ...props }: Props) {
  // React Aria's own pending state leaves an announcement that names nothing once the button has gone.
  const busy = isPending && ({ "aria-disabled": true, type: "button", onPress: undefined } as const);
  return (
    <AriaButton {...props} {...busy} className={buttonClass(look)}>
      {Icon && <Icon aria-hidden className="size-4" />}
      {children}
    </AriaButton>
  );
}
