/** What every screen has around it: the navigation, and word of a connection that is not in order. */
import { Activity, LayoutList, Network, ShieldCheck } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { NavLink, Outlet, useLocation } from 'react-router';
import { useFeed, type Feed } from './data/feed.js';
import { Empty, Notice } from './parts/notices.js';

const SCREENS = [
  { to: '/', label: 'Overview', Icon: LayoutList },
  { to: '/approvals', label: 'Approvals', Icon: ShieldCheck },
  { to: '/activity', label: 'Activity', Icon: Activity },
  { to: '/dependencies', label: 'Dependencies', Icon: Network },
];

export function Shell(): ReactNode {
  const feed = useFeed();
  const waiting = feed.rows.filter(({ plan }) => plan).length;
  const main = useRef<HTMLElement>(null);
  const screen = useLocation().pathname.split('/').slice(1, 4).join('/');
  const shown = useRef(screen);
  useEffect(() => {
    // As after loading a page, the keyboard and a screen reader begin at its top.
    if (shown.current === screen) return;
    shown.current = screen;
    main.current?.focus({ preventScroll: true });
    window.scrollTo(0, 0);
  }, [screen]);

  return (
    <div className="shell">
      <a className="skip" href="#main">
        Skip to the content
      </a>
      <header className="sidebar">
        <p className="brand">
          <img src="/icon.svg" alt="" width="28" height="28" /> HelmCharts
        </p>
        <nav aria-label="Screens">
          {SCREENS.map(({ to, label, Icon }) => (
            <NavLink key={to} to={to} end={to === '/'}>
              <Icon aria-hidden size={18} />
              <span>{label}</span>
              {to === '/approvals' && waiting > 0 && <span className="count">{waiting}</span>}
            </NavLink>
          ))}
        </nav>
        <ul className="contexts" aria-label="Clusters">
          {feed.contexts.map(({ context, error, isSynced }) => {
            const isLive = isSynced && !error && feed.link === 'Open';
            return (
              <li key={context} title={context}>
                <span
                  className={`dot ${isLive ? 'good' : 'bad'}`}
                  role="img"
                  aria-label={isLive ? 'Live' : 'Not live'}
                />
                <span className="clip">{context}</span>
              </li>
            );
          })}
        </ul>
      </header>
      <main id="main" ref={main} tabIndex={-1}>
        {feed.link === 'Refused' ? (
          <Empty title="This browser is not signed in" isPage>
            Open the address that <code>kubectl helmchart ui</code> printed. It has a new token each time that it
            starts.
          </Empty>
        ) : (
          <>
            <ConnectionNotices feed={feed} />
            <Outlet />
          </>
        )}
      </main>
    </div>
  );
}

function ConnectionNotices({ feed: { link, contexts } }: { feed: Feed }): ReactNode {
  if (link === 'Lost')
    return (
      <Notice tone="bad" title="The connection is lost">
        The page cannot reach <code>kubectl helmchart ui</code>, so what you see may be out of date. It keeps trying.
      </Notice>
    );
  return contexts.map(({ context, error, isSynced, isNarrowed, namespace }) =>
    error ? (
      <Notice key={context} tone="bad" title={`The HelmCharts of ${context} cannot be read`}>
        {error.replace(/^./, (first) => first.toUpperCase())}. {isSynced && 'What you see may be out of date. '}The page
        keeps trying.
      </Notice>
    ) : (
      isNarrowed && (
        <Notice key={context} tone="info">
          You may not list HelmCharts across {context}, so this shows only the namespace {namespace}.
        </Notice>
      )
    ),
  );
}
