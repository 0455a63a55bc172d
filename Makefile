PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test install lint docs browser proxy claim-model

demo: install
	$(BIN)/reportcard demo $(ARGS)

test: install browser proxy
	$(BIN)/pytest $(ARGS)

install: .venv/installed

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python docs/write_commands.py

# Takes about five hours on one core. After a stop it goes on from its checkpoint in build/.
claim-model: build/english.trained build/multilingual.trained
	$(BIN)/python -m training.train_heads chat
	rm $^

build/%.trained: | install
	$(BIN)/python -m training.train_claims $* $(ARGS)
	mkdir -p build && touch $@

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[models,cluster,dev]'
	touch $@

# The dashboard's tests drive Chromium: the system's, else Debian's package, else Playwright's own build.
browser: install
	@command -v chromium chromium-browser google-chrome >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release && apt-get update && apt-get install -y chromium; } \
	|| $(BIN)/playwright install chromium

# One test puts the dashboard behind Caddy. It is skipped where Caddy is missing.
proxy:
	@command -v caddy >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release && apt-get update && apt-get install -y caddy; } \
	|| echo "Install Caddy to test the dashboard behind a TLS proxy."
