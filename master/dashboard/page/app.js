'use strict';
// Routing and polling. A view has an element, and a refresh that resolves to whether to go on polling.

const POLL_MS = 700;
let savedJob = null; // in a report
let showing = 0; // counts views, so that one that has been left stops polling

function link(page, parameters = {}) {
  const query = new URLSearchParams(parameters).toString();
  return `#${page}${query && '?'}${query}`;
}

async function ask(what, parameters = {}) {
  const key = new URLSearchParams(location.search).get('key');
  const response = await fetch(`api/${what}?${new URLSearchParams(parameters)}`, { headers: { Authorization: `Bearer ${key}` } })
    .catch(() => { throw new Error('The dashboard has stopped.'); });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function route(nav, notice, main) {
  const [page, search] = location.hash.slice(1).split(/\?(.*)/s);
  const query = new URLSearchParams(search);
  if (savedJob) query.set('id', savedJob.status.id);
  const views = new Map([['job', jobView], ['attempt', attemptView], ['files', savedJob ? jobView : filesView]]);
  const view = (views.get(page) ?? (savedJob ? jobView : clusterView))(query);
  for (const tab of nav.querySelectorAll('a.tab')) tab.classList.toggle('current', (tab.hash === '#files') === (page === 'files'));
  main.replaceChildren(view.element);
  for (let mine = ++showing, live = true; live && mine === showing;) {
    let complaint = '';
    try {
      live = await view.refresh();
    } catch (error) {
      complaint = error.message;
    }
    if (mine === showing) notice.textContent = complaint;
    await new Promise(resolve => setTimeout(resolve, POLL_MS));
  }
}

addEventListener('DOMContentLoaded', () => {
  savedJob = JSON.parse(document.getElementById('saved').textContent);
  const tabs = savedJob ? h('span.muted', 'saved report') : [h('a.tab', { href: '#' }, 'Cluster'), h('a.tab', { href: '#files' }, 'Files')];
  const parts = [h('nav', h('a.brand', { href: '#' }, 'mrw'), tabs), h('p.notice', { role: 'alert' }), h('main')];
  document.body.append(...parts);
  addEventListener('hashchange', () => route(...parts));
  route(...parts);
});
