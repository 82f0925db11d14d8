import { useEffect, useId, useRef, type ReactNode } from 'react';
import type { ChartRequest } from '../../cli/ui/routes.js';
import { useRequest, type ChartAddress } from '../data/charts.js';
import { Notice } from './notices.js';

interface Props {
  address: ChartAddress;
  title: string;
  /** The word on the button. */
  verb: string;
  request: ChartRequest;
  isDangerous?: boolean;
  /** False until the dialog's fields allow the request. */
  isAllowed?: boolean;
  /** `summary` says what was done, if anything was. */
  onClose: (summary?: string) => void;
  children: ReactNode;
}

/** A modal dialog that sends one request, and stays open to say why if that is refused. */
export function Confirm({
  address,
  title,
  verb,
  request,
  isDangerous,
  isAllowed = true,
  onClose,
  children,
}: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const { mutate, error, isPending } = useRequest(address);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onClose={({ currentTarget }) => onClose(currentTarget.returnValue || undefined)}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (isAllowed && !isPending) mutate(request, { onSuccess: ({ summary }) => dialog.current?.close(summary) });
        }}
      >
        <h2 id={id}>{title}</h2>
        {children}
        {error && <Notice tone="bad">{error.message}</Notice>}
        <div className="controls">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button className={isDangerous ? 'danger' : 'primary'} disabled={!isAllowed || isPending}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
