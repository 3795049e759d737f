FROM python:3.11.15-slim-trixie

RUN useradd --uid 10001 --create-home recollect \
    && install -d -o recollect -g recollect -m 700 /journal

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source

USER 10001
WORKDIR /home/recollect
# The models and the programs of a backup are part of the image, so a container downloads nothing.
RUN RECOLLECT_HOME=/tmp/build recollect download --postgres && rm -r /tmp/build

ENV RECOLLECT_HOME=/tmp/recollect RECOLLECT_JOURNAL_DIR=/journal
EXPOSE 7411
ENTRYPOINT ["recollect"]
CMD ["serve", "--host", "0.0.0.0"]
