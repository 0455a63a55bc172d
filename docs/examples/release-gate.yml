# Copy this to .github/workflows/ in your app's repository, beside a committed suite.yaml and baseline.json.
name: Release gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Keep the local models between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: reportcard-models-${{ vars.REPORTCARD_SOURCE }}

      # REPORTCARD_SOURCE is a repository variable: git+https://HOST/OWNER/reportcard.git@COMMIT
      - name: Install
        env:
          SOURCE: ${{ vars.REPORTCARD_SOURCE }}
        run: |
          pip install torch --index-url https://download.pytorch.org/whl/cpu
          pip install "reportcard[models] @ $SOURCE"
          pip install -r requirements.txt

      # For an HTTP app, start it first, and use: --target http://127.0.0.1:8000/v1 --listen 4318
      - name: Run the suite
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: reportcard run suite.yaml --target app.py:answer --label "$GITHUB_SHA"

      - name: Gate
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # only for a judge
        run: reportcard gate baseline.json "$GITHUB_SHA" --junit gate.xml --markdown "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gate
          path: gate.xml
