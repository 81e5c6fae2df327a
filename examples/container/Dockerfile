# DIAMONDScore as a method image. Build the platform's own image first, under the name cafa.
FROM cafa
COPY method.py /app/
ENV CAFA_CACHE=/tmp/cache NUMBA_CACHE_DIR=/tmp/numba
ENTRYPOINT ["python", "/app/method.py"]
