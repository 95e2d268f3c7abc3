import type { ReactNode } from "react";
import { Dialog, Heading, Modal, ModalOverlay } from "react-aria-components";

interface Props {
  title: string;
  hideTitle?: boolean;
  wide?: boolean;
  /** Absent inside a `DialogTrigger`, which opens and closes it. */
  isOpen?: boolean;
  onOpenChange?(isOpen: boolean): void;
  children(close: () => void): ReactNode;
}

export function Sheet({ title, hideTitle, wide, children, ...state }: Props) {
  return (
    <ModalOverlay
      {...state}
      isDismissable
      className="fixed inset-0 z-20 flex items-start justify-center overflow-y-auto bg-veil p-3 md:pt-[10vh]"
    >
      <Modal className={`w-full rounded-xl border bg-surface shadow-2xl ${wide ? "max-w-3xl" : "max-w-lg"}`}>
        <Dialog className="flex flex-col gap-4 p-4 outline-none">
          {({ close }) => (
            <>
              <Heading slot="title" className={hideTitle ? "sr-only" : "text-base font-semibold wrap-anywhere"}>
                {title}
              </Heading>
              {children(close)}
            </>
          )}
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}
