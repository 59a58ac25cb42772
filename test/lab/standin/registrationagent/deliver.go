package registrationagent

import (
	"context"
	"crypto/x509/pkix"
	"errors"

	authenticationv1 "k8s.io/api/authentication/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// mostRequests is how many of an addon's requests, answered or not, halt new ones.
const mostRequests = 10

// delivery is one Secret, and the request that is under way for it.
type delivery struct {
	addon  string
	secret client.ObjectKey
	config addonv1.RegistrationConfig

	request *certificatesv1.CertificateSigningRequest
	key     []byte
}

func (d *delivery) equal(other *delivery) bool {
	return d.secret == other.secret && equality.Semantic.DeepEqual(d.config, other.config)
}

func (d *delivery) blank() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: d.secret.Namespace, Name: d.secret.Name}}
}

// deliver takes one step towards the Secret, which gets no label and no owner. It renews nothing.
func (a *agent) deliver(ctx context.Context, d *delivery) error {
	secret := d.blank()
	err := a.Managed.Get(ctx, d.secret, secret)
	if !apierrors.IsNotFound(err) {
		return err
	}
	user := &clientcmdapi.AuthInfo{ClientCertificate: corev1.TLSCertKey, ClientKey: corev1.TLSPrivateKeyKey}
	if d.config.KubeClient != nil && a.Driver == Tokens {
		user = &clientcmdapi.AuthInfo{TokenFile: "token"}
		secret.Data, err = a.token(ctx, d)
	} else {
		secret.Data, err = a.certificate(ctx, d)
	}
	if err == nil && secret.Data != nil && d.config.KubeClient != nil {
		secret.Data["kubeconfig"], err = a.kubeconfig(user)
	}
	if err != nil || secret.Data == nil {
		return err
	}
	if err = a.Managed.Create(ctx, secret); err == nil {
		d.request = nil
	}
	return err
}

func (a *agent) kubeconfig(user *clientcmdapi.AuthInfo) ([]byte, error) {
	return clientcmd.Write(clientcmdapi.Config{
		CurrentContext: "hub", Contexts: map[string]*clientcmdapi.Context{"hub": {Cluster: "hub", AuthInfo: "hub"}},
		Clusters:  map[string]*clientcmdapi.Cluster{"hub": {Server: a.Hub.Config.Host, CertificateAuthority: a.Hub.Config.CAFile}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"hub": user},
	})
}

func (a *agent) accountOf(addon string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: a.ClusterName, Name: addon + "-agent"}
}

func (a *agent) token(ctx context.Context, d *delivery) (map[string][]byte, error) {
	account, request := &corev1.ServiceAccount{ObjectMeta: a.accountOf(d.addon)}, &authenticationv1.TokenRequest{}
	err := errors.Join(client.IgnoreAlreadyExists(a.hub.Create(ctx, account)), a.hub.SubResource("token").Create(ctx, account, request))
	return map[string][]byte{"token": []byte(request.Status.Token)}, err
}

// certificate returns nil until the request has been approved and signed.
func (a *agent) certificate(ctx context.Context, d *delivery) (map[string][]byte, error) {
	if d.request == nil {
		return nil, a.ask(ctx, d)
	}
	if err := a.Sender.Get(ctx, client.ObjectKeyFromObject(d.request), d.request); err != nil || len(d.request.Status.Certificate) == 0 {
		return nil, err
	}
	return map[string][]byte{corev1.TLSCertKey: d.request.Status.Certificate, corev1.TLSPrivateKeyKey: d.key}, nil
}

func (a *agent) ask(ctx context.Context, d *delivery) error {
	var existing certificatesv1.CertificateSigningRequestList
	if err := a.Sender.List(ctx, &existing, client.MatchingLabels(labelsOf(a.ClusterName, d.addon))); err != nil || len(existing.Items) >= mostRequests {
		return err
	}
	request, key, err := Request(a.ClusterName, d.addon, d.config)
	if err == nil {
		err = a.Sender.Create(ctx, request)
	}
	if err == nil {
		d.request, d.key = request, key
	}
	return err
}

func labelsOf(cluster, addon string) map[string]string {
	return map[string]string{clusterv1.ClusterNameLabelKey: cluster, addonv1.AddonLabelKey: addon}
}

// Request returns the request that a cluster makes for the credentials, and its key.
func Request(cluster, addon string, config addonv1.RegistrationConfig) (_ *certificatesv1.CertificateSigningRequest, keyPEM []byte, err error) {
	signer, subject := certificatesv1.KubeAPIServerClientSignerName, addonv1.Subject{}
	if config.CustomSigner != nil {
		signer, subject = config.CustomSigner.SignerName, config.CustomSigner.Subject
	} else if config.KubeClient != nil {
		subject.BaseSubject = config.KubeClient.Subject.BaseSubject
	}
	if keyPEM, err = keyutil.MakeEllipticPrivateKeyPEM(); err != nil {
		return nil, nil, err
	}
	key, err := keyutil.ParsePrivateKeyPEM(keyPEM)
	if err != nil {
		return nil, nil, err
	}
	name := &pkix.Name{CommonName: subject.User, Organization: subject.Groups, OrganizationalUnit: subject.OrganizationUnits}
	text, err := cert.MakeCSR(key, name, []string{addon + "." + addonv1.GroupName}, nil)
	return &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "addon-" + cluster + "-" + addon + "-", Labels: labelsOf(cluster, addon)},
		Spec: certificatesv1.CertificateSigningRequestSpec{Request: text, SignerName: signer, Usages: []certificatesv1.KeyUsage{
			certificatesv1.UsageDigitalSignature, certificatesv1.UsageKeyEncipherment, certificatesv1.UsageClientAuth,
		}},
	}, keyPEM, err
}
