// Follows links inside the dashboard without loading Streamlit again, which reruns on "popstate".
document.onclick = (event) => {
  const link = event.target.closest('.rc a[href^="/"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  dispatchEvent(new PopStateEvent("popstate"));
  document.querySelector('[data-testid="stMain"]').scrollTo(0, 0);
};
