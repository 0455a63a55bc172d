FROM python:3.11-slim

# On Linux, the default build of PyTorch brings several gigabytes of CUDA libraries.
RUN pip install --no-cache-dir torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[models]"

# A user given with --user has no name or home in the image, and libraries ask for both.
ENV USER=reportcard HOME=/job HF_HOME=/job/.models
WORKDIR /job
ENTRYPOINT ["reportcard"]
