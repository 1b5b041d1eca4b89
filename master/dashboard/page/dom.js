
// Building the page. Every string becomes a text node, so users' text is never markup.

const SVG_TAGS = new Set(['svg', 'rect', 'path', 'line', 'title']);

// h('a.tab', {href}, ...children) makes an element. Children may be nested lists, or false.
function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = SVG_TAGS.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag || 'div');
  if (classes.length) element.setAttribute('class', classes.join(' '));
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) setAttribute(element, name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

function setAttribute(element, name, value) {
  if (name === 'style') element.style.cssText = value; // the page's policy forbids the attribute
  else element.setAttribute(name, value);
}

// patch changes only what differs, so that an update disturbs no click, selection or scrolling.
function patch(element, ...children) {
  patchChildren(element, h('div', children));
}

function patchChildren(old, fresh) {
  const wanted = [...fresh.childNodes];
  wanted.forEach((node, i) => {
    const present = old.childNodes[i];
    if (!present) old.append(node);
    else if (present.nodeName !== node.nodeName) present.replaceWith(node);
    else if (node.nodeType === Node.TEXT_NODE) { if (present.data !== node.data) present.data = node.data; }
    else patchElement(present, node);
  });
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
}

function patchElement(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) setAttribute(old, name, value);
  patchChildren(old, fresh);
}

const card = (title, ...content) => h('section.card', h('h2', title), content);
const badge = state => h(`span.badge.${state}`, state);
const empty = text => h('p.muted', text);
const figure = (value, caption, tone = 'plain') => h(`.figure.${tone}`, h('b', value), h('span', caption));
const bar = (fraction, tone) => h('.bar', h(`i.${tone}`, { style: `width: ${(100 * Math.min(fraction || 0, 1)).toFixed(1)}%` }));
const facts = pairs => h('dl', pairs.filter(Boolean).map(([name, value]) => [h('dt', name), h('dd', value)]));

// A heading that starts with # is over numbers.
function table(headings, rows) {
  const cell = (tag, content, i) => h(headings[i].startsWith('#') ? `${tag}.number` : tag, content);
  return h('.scroll', h('table',
    h('tr', headings.map((heading, i) => cell('th', heading.replace('#', ''), i))),
    rows.map(row => h('tr', row.map((content, i) => cell('td', content, i))))));
}

const count = n => (n ?? 0).toLocaleString('en');
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? '' : 's'}`;
const sum = (list, of) => list.reduce((total, each) => total + (of(each) ?? 0), 0);
const most = (list, of) => list.reduce((best, each) => Math.max(best, of(each) ?? 0), 0);

function scaled(n, base, units) {
  let unit = 0;
  for (n ??= 0; n >= 1000; unit++) n /= base;
  return `${n.toFixed(unit > 0 && n < 10 ? 1 : 0)} ${units[unit]}`;
}
const bytes = n => scaled(n, 1000, ['B', 'kB', 'MB', 'GB', 'TB', 'PB', 'EB']);
const memory = n => scaled(n, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB']);

function duration(seconds) {
  if (seconds > 0 && seconds < 0.9995) return `${Math.round(1000 * seconds)} ms`;
  if (seconds < 59.5) return `${+seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
  const [whole, minutes] = [Math.round(seconds), Math.floor(Math.round(seconds) / 60)];
  return minutes < 60 ? `${minutes} min${whole % 60 ? ` ${whole % 60} s` : ''}` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function moment(time) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString('en-GB') : date.toLocaleString('sv');
}
