/** The ways in which the page says that something is wrong, absent or on its way. */
import type { UseQueryResult } from '@tanstack/react-query';
import { Inbox, LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from '../data/standing.js';
import { ToneIcon } from './badges.js';

export function Notice({ tone, title, children }: { tone: Tone; title?: string; children?: ReactNode }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <ToneIcon tone={tone} />
      <div>
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
    </div>
  );
}

/** With `isPage`, its title is that of the screen. */
export function Empty({
  title,
  isPage,
  children,
}: {
  title: string;
  isPage?: boolean;
  children?: ReactNode;
}): ReactNode {
  const Title = isPage ? 'h1' : 'strong';
  return (
    <div className="empty">
      <Inbox aria-hidden size={32} />
      <Title>{title}</Title>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Loading({ text = 'Loading' }: { text?: string }): ReactNode {
  return (
    <p className="loading" role="status">
      <LoaderCircle aria-hidden className="spin" size={18} /> {text}…
    </p>
  );
}

/** Shows a query's answer, or why there is none. */
export function Answer<T>({
  query,
  children,
}: {
  query: UseQueryResult<T>;
  children: (data: T) => ReactNode;
}): ReactNode {
  if (query.error) return <Notice tone="bad">{query.error.message}</Notice>;
  return query.data === undefined ? <Loading /> : children(query.data);
}

/** A message of the controller, in which backticks mark code. */
export function Message({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
